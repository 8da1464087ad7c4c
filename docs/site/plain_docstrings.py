"""The docstrings are plain text with `code` in backticks. This says so in reStructuredText."""

import inspect
import re
import textwrap
from annotationlib import Format, get_annotations

from sphinx.application import Sphinx
from sphinx.ext.autodoc.preserve_defaults import update_default_value

CODE_OR_MARKUP = re.compile(r"(`[^`]+`)|([*|\\]|_\b)")
LITERAL_ENGINE = re.compile(r"\(<function update_hidden>.*?<function infer>\)")
PARAMETER = re.compile(r"^(\S+(?:, \S+)*) : ", re.MULTILINE)


def escaped(text: str) -> str:
    """Text in which a* and |x| are no markup."""
    return CODE_OR_MARKUP.sub(
        lambda found: rf"\ {found[1]}\ " if found[1] else rf"\{found[2]}", text
    )


def as_rst(paragraph: str) -> str:
    """A list of parameters under its heading, an indented listing, or prose."""
    if section := re.match(r"(\w+)\n-{3,}\n(.*)", paragraph, re.DOTALL):
        return f".. rubric:: {section[1]}\n\n" + PARAMETER.sub(r"\1\n    ", escaped(section[2]))
    if paragraph.startswith(" "):
        return "::\n\n" + textwrap.indent(paragraph, "  ")
    return escaped(paragraph if paragraph.startswith("- ") else " ".join(paragraph.split()))


def rewrite(
    app: Sphinx, what: str, name: str, obj: object, options: object, lines: list[str]
) -> None:
    paragraphs = "\n".join(lines).strip("\n").split("\n\n")
    lines[:] = ["", *"\n\n".join(map(as_rst, paragraphs)).splitlines(), ""] if lines else []


def skip_boilerplate(app: Sphinx, what: str, name: str, obj: object, *_: object) -> bool | None:
    """Leave out scikit-learn's own methods, and the fields that a named tuple's signature shows."""
    owner = getattr(getattr(obj, "fget", obj), "__module__", None) or ""
    is_field = str(obj.__doc__).startswith("Alias for field")
    return owner.startswith("sklearn") or is_field or None


def keep_signature_as_written(app: Sphinx, obj: object, bound_method: bool) -> None:
    """`autodoc_preserve_defaults` alone fails on a type that only the type checker imports."""
    if inspect.isfunction(obj):
        obj.__annotations__ = get_annotations(obj, format=Format.STRING)
        update_default_value(obj, bound_method)


def name_the_engine(
    app: Sphinx, what: str, name: str, obj: object, options: object, signature: str, returns: str
) -> tuple[str, str] | None:
    """A default of LITERAL would print as a tuple of functions, which Sphinx can't parse."""
    named, count = LITERAL_ENGINE.subn("LITERAL", signature or "")
    return (named, returns) if count else None


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("autodoc-before-process-signature", keep_signature_as_written)
    app.connect("autodoc-process-signature", name_the_engine)
    app.connect("autodoc-skip-member", skip_boilerplate)
    app.connect("autodoc-process-docstring", rewrite)
    return {"parallel_read_safe": True}
