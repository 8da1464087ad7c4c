"""Make new results the ones that ship with the package."""

from collections import defaultdict
from pathlib import Path

from fewlabels.errors import InputError
from fewlabels.experiments.paper import Paper
from fewlabels.experiments.store import Results, line_of
from fewlabels.files import atomic_path


def publish[Evidence](paper: Paper[Evidence], *folders: Path) -> int:
    """Add the folders' cells to those shipped, drop outdated ones, and count the new."""
    shipped, found = Results.load(paper.shipped).records, Results.load(*folders).records
    new = {key: record for key, record in found.items() if paper.is_current(record)}
    for record in new.values():
        if record.commit == "unknown" or record.commit.endswith("-dirty"):
            raise InputError("published results must come from a wheel of a clean commit")
    lines = defaultdict(list)
    for record in filter(paper.is_current, (shipped | new).values()):
        lines[paper.shipped / f"{record.experiment}.jsonl"].append(line_of(record))
    for path, kept in lines.items():
        with atomic_path(path) as scratch:
            scratch.write_bytes(b"".join(kept))
    for path in set(paper.shipped.glob("*.jsonl")) - lines.keys():
        path.unlink()
    return len(new.keys() - shipped.keys())
