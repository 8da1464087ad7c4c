"""Orange's headers: two more rows of types and roles, or names such as "cD#kind"."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from fewlabels.tables.read.layout import Row, Start
from fewlabels.tables.table import CLASS_COLUMN, Declared

_TYPES = {"continuous": "numeric", "discrete": "categorical", "string": "text"}
_ROLES = {"class": CLASS_COLUMN, "meta": "meta", "ignore": "ignored", "weight": "weight"}
_TYPE = re.compile(r"(?:c|d|s|t|continuous|discrete|string|time|text|numeric|\S+( +\S+)+)?")
_ROLE = re.compile(r"((?:c|m|i|w|class|meta|ignore|weight|\S+=(?:\\ |\S)*)(?: +|$))*")
_PREFIX = re.compile(r"([cmiw]?)([CDST]?)([cmiw]?)(?<=\w)#(?=\S)")


def read_declarations(
    start: Start, head: Sequence[Row], source: str
) -> tuple[Start, list[Declared]]:
    """Where the data really start, and what Orange says of each column if it wrote the file."""
    names, skip = start
    is_tab = ".tab" in source.lower()
    if names and len(below := head[skip : skip + 2]) == 2:
        types, roles = ([cell.strip() for cell in row] for row in below)
        spelt_out = {"continuous", "discrete"} & set(types) or {"class", "meta"} & set(roles)
        is_valid = (
            any(types) and all(map(_TYPE.fullmatch, types)) and all(map(_ROLE.fullmatch, roles))
        )
        if is_valid and (spelt_out or is_tab):
            pairs = zip_longest(types, roles, fillvalue="")
            return Start(names, skip + 2), [_declared(*pair) for pair in pairs]
    prefixes = list(map(_PREFIX.match, names))
    if sum(map(bool, prefixes)) < (1 if is_tab else max(len(names) / 2, 2)):
        return start, []
    names = [name[p.end() :] if p else name for name, p in zip(names, prefixes, strict=True)]
    declared = [_declared(p[2].lower(), p[1] or p[3]) if p else Declared() for p in prefixes]
    return Start(names, skip), declared


def _declared(type_: str, flags: str) -> Declared:
    """Each word may be cut to its first letter, and a list of values is a discrete type."""
    words = flags.split()
    role = next((why for word, why in _ROLES.items() if word in words or word[0] in words), None)
    role = role if role in (None, CLASS_COLUMN) else f"declared {role}"
    if " " in type_:
        return Declared("categorical", role, lists_values=True)
    type_ = {"text": "string", "numeric": "continuous"}.get(type_, type_)
    if type_ in ("t", "time"):
        return Declared(None, role or "date or time")
    return Declared(
        next((kind for word, kind in _TYPES.items() if type_ in (word, word[0])), None), role
    )
