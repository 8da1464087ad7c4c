"""Orange's headers: two more rows of types and roles, or names such as "cD#kind"."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from fewlabels.tables.read.layout import NUMBER, Layout, Row, Start
from fewlabels.tables.table import CLASS_COLUMN, Declared, results_among

_TYPES = {"continuous": "numeric", "discrete": "categorical", "string": "text"}
_ROLES = {"class": CLASS_COLUMN, "meta": "meta", "ignore": "ignored", "weight": "weight"}
_TYPE = re.compile(r"(?:c|d|s|t|continuous|discrete|string|time|text|numeric|\S+( +\S+)+)?")
_ROLE = re.compile(r"((?:c|m|i|w|class|meta|ignore|weight|\S+=(?:\\ |\S)*)(?: +|$))*")
_PREFIX = re.compile(r"([cmiw]?)([CDST]?)([cmiw]?)(?<=\w)#(?=\S)")


def read_declarations(
    start: Start, head: Sequence[Row], layout: Layout, source: str
) -> tuple[Start, list[Declared]]:
    """Where the data really start, and what Orange says of each column if it wrote the file."""
    if results_among(start.header):
        return start, []
    is_tab = ".tab" in source.lower()
    return _from_rows(start, head, is_tab) or _from_names(start, layout, is_tab) or (start, [])


def _from_rows(
    start: Start, head: Sequence[Row], is_tab: bool
) -> tuple[Start, list[Declared]] | None:
    names, skip = start
    rows = [[cell.strip() for cell in row] for row in head[skip : skip + 10]]
    if not names or len(rows) < 3 or not all(map(_TYPE.fullmatch, types := rows[0])):
        return None
    at = next((at for at in range(1, len(rows)) if any(rows[at])), 1)
    # Where no column has a role, that row may be empty or absent.
    roles, end = (rows[at], at + 1) if all(map(_ROLE.fullmatch, rows[at])) else ([], at)
    under_c = [c for row in rows[end:] for c, t in zip(row, types, strict=False) if t == "c"]
    words = {"continuous", "discrete"} & set(types) or {"class", "meta"} & set(roles)
    is_plain = end > 1 and (words or (is_tab and "d" in types and not under_c))
    # The letters alone could be a row of data, but not above numbers.
    if is_plain or (
        "" not in types[: len(names)]
        and sum(map(bool, map(NUMBER.fullmatch, under_c))) > len(under_c) / 2
    ):
        pairs = zip_longest(types, roles, fillvalue="")
        return Start(names, skip + end), [_declared(*pair) for pair in pairs]
    return None


def _from_names(start: Start, layout: Layout, is_tab: bool) -> tuple[Start, list[Declared]] | None:
    prefixes = list(map(_PREFIX.match, start.header))
    found = list(filter(None, prefixes))
    is_plain = is_tab or any(p.end() > 2 for p in found) or len(found) >= max(len(prefixes) / 2, 2)
    if not (found and is_plain) or any(p.string in layout.wanted for p in found):
        return None
    names = [name[p.end() :] if p else name for name, p in zip(start.header, prefixes, strict=True)]
    declared = [_declared(p[2].lower(), p[1] or p[3]) if p else Declared() for p in prefixes]
    return Start(names, start.skip), declared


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
