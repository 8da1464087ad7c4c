"""What lets the pages stay plain Markdown, which reads as well in the repository."""

import re

from docutils import nodes
from sphinx.addnodes import pending_xref
from sphinx.application import Sphinx

ROW_LINK = re.compile(r"^\| \[([^]]+)\]\(([^)#]+?)(?:\.nb)?\.md\)", re.MULTILINE)
LONGEST_UNBROKEN = 44


def add_menu(app: Sphinx, docname: str, source: list[str]) -> None:
    """In an index.md, a table row that begins with a link puts that page in the site's menu."""
    if not docname.endswith("/index"):
        return
    for section in source[0].split("\n## "):
        if entries := [f"{title} <{page}>" for title, page in ROW_LINK.findall(section)]:
            caption = [f":caption: {section.splitlines()[0]}"] * (docname == app.config.root_doc)
            source[0] += "\n".join(["\n```{toctree}", ":hidden:", *caption, "", *entries, "```\n"])


def keep_formulas_as_written(app: Sphinx, doctree: nodes.document) -> None:
    """Sphinx would put a formula of several lines in a `split`, where a tag is not allowed."""
    for formula in doctree.findall(nodes.math_block):
        formula["no-wrap"] = True
        formula[:] = [nodes.Text(rf"\[{formula.astext()}\]")]


def unlink_folders(app: Sphinx, doctree: nodes.document) -> None:
    """The site has no page for a folder of the repository."""
    here = app.env.doc2path(app.env.docname).parent
    for link in list(doctree.findall(pending_xref)):
        if link.get("myst_link_uri") and (here / link["reftarget"]).is_dir():
            link.replace_self(link.children)


def mark_long_names(app: Sphinx, doctree: nodes.document) -> None:
    """The style sheet lets these break, so that they don't push a table off the page."""
    for code in doctree.findall(nodes.literal):
        if any(len(word) > LONGEST_UNBROKEN for word in code.astext().split()):
            code["classes"].append("long")


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("doctree-read", mark_long_names)
    app.connect("doctree-read", unlink_folders)
    app.connect("source-read", add_menu)
    app.connect("doctree-read", keep_formulas_as_written)
    return {"parallel_read_safe": True}
