"""From a file to named columns of cells."""

from fewlabels.tables.read.formats import read_table
from fewlabels.tables.read.layout import Layout

__all__ = ["Layout", "read_table"]
