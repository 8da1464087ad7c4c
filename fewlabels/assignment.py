"""What a fitted model says of rows."""

from typing import NamedTuple

import numpy as np


class Assignment(NamedTuple):
    """Each row's cluster, its class, and the confidence in that class.

    `class_code` indexes `classes_`. After a fit without labels it is -1 and `confidence` is NaN.
    """

    cluster: np.ndarray
    class_code: np.ndarray
    confidence: np.ndarray
