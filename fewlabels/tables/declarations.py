"""Keep what an input declares of its columns in a Parquet or xlsx output, for the next fit."""

import json
import zipfile
from collections.abc import Mapping
from itertools import batched
from xml.etree import ElementTree

from fewlabels.errors import InputError
from fewlabels.tables.table import Declared

KEY = "fewlabels.declared"
_PROPERTY_CHARACTERS = 255  # Excel's limit


def to_text(declared: Mapping[str, Declared]) -> str:
    return json.dumps(declared, separators=(",", ":")).replace(" ", r"\u0020")


def from_text(text: str | bytes) -> dict[str, Declared]:
    try:
        return {name: Declared(*fields) for name, fields in json.loads(text or "{}").items()}
    except (ValueError, TypeError, AttributeError) as error:
        raise InputError(f"The file's property {KEY} is damaged. Delete it") from error


def to_properties(declared: Mapping[str, Declared]) -> dict[str, str]:
    """A workbook's custom properties, which Excel keeps when it saves."""
    parts = batched(to_text(declared) if declared else "", _PROPERTY_CHARACTERS, strict=False)
    return {f"{KEY}.{number:06}": "".join(part) for number, part in enumerate(parts)}


def from_workbook(archive: zipfile.ZipFile) -> dict[str, Declared]:
    try:
        properties = ElementTree.fromstring(archive.read("docProps/custom.xml"))
    except KeyError, ElementTree.ParseError:
        return {}
    texts = {entry.get("name", ""): "".join(entry.itertext()).strip() for entry in properties}
    return from_text("".join(texts[name] for name in sorted(texts) if name.startswith(KEY)))
