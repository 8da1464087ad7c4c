"""The generated parts of a page."""

from collections.abc import Iterable, Sequence


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A table in which pipes and line breaks stay inside their cells."""

    def line(row: Sequence[object]) -> str:
        texts = (str(item).replace("|", r"\|").replace("\n", "<br>") for item in row)
        return f"| {' | '.join(texts)} |"

    return "\n".join([line(header), "|---" * len(header) + "|", *map(line, rows)])


def replace_block(page: str, name: str, text: str) -> str:
    """The page with `text` between `<!-- begin NAME -->` and `<!-- end NAME -->`.

    A page is up to date when this leaves it as it is.
    """
    begin, end = f"<!-- begin {name} -->", f"<!-- end {name} -->"
    if page.count(begin) != 1 or page.count(end) != 1 or page.index(end) < page.index(begin):
        raise ValueError(f"the page needs one {begin} followed by one {end}")
    return f"{page.partition(begin)[0]}{begin}\n\n{text.strip()}\n\n{end}{page.partition(end)[2]}"
