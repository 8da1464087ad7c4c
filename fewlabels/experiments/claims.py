"""A paper's claims with their verdicts, and the generated parts of the docs that show them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

type Verdict = Literal["holds", "partly", "fails", "undecided"]


@dataclass(frozen=True)
class Claim:
    """A statement of a paper, the criterion fixed for it before the run, and the outcome."""

    claim: str
    section: str
    criterion: str
    value: str
    verdict: Verdict
    command: str

    def __post_init__(self) -> None:
        if self.verdict not in get_args(Verdict.__value__):
            raise ValueError(
                f"a verdict is one of {get_args(Verdict.__value__)}, not {self.verdict!r}"
            )


def claims_table(claims: Iterable[Claim]) -> str:
    """The claims as a Markdown table."""
    return markdown_table(
        ["Claim", "Section", "Criterion", "Our value", "Verdict", "Command"],
        (
            [c.claim, c.section, c.criterion, c.value, f"**{c.verdict}**", f"`{c.command}`"]
            for c in claims
        ),
    )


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


def verdicts_table(claims: Iterable[Claim]) -> str:
    """The claims and their verdicts alone."""
    return markdown_table(["Claim", "Verdict"], ([c.claim, f"**{c.verdict}**"] for c in claims))
