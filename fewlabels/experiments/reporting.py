"""Verdicts as a DataFrame, as Markdown and as a figure."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from fewlabels.experiments.judging import JudgedPart, Judgement
from fewlabels.experiments.markdown import markdown_table
from fewlabels.experiments.paper import Study
from fewlabels.experiments.runner import duration

MARKS = {"met": "✓", "not met": "✗", "no effect": "=", "too close": "≈", None: "?"}


def verdicts_frame[Evidence](study: Study[Evidence]) -> pd.DataFrame:
    """A row for each claim and reading. `seconds` is the forecast for rerunning it."""
    return pd.DataFrame(
        {
            "id": one.claim.id,
            "claim": one.claim.statement,
            "reading": one.reading,
            "verdict": one.verdict,
            "draws": one.draws,
            "draws_needed": one.draws_needed,
            "seconds": one.seconds,
            "section": one.claim.section,
            "criterion": one.claim.rule,
            "omitted": one.claim.omission.what if one.claim.omission else "",
            "values": "\n".join(f"{name}: {text}" for name, text in part_texts(one).items()),
            "command": f"{rerun_command(study, one)} --reading {one.reading}",
        }
        for one in study.judgements
    )


def rerun_command[Evidence](study: Study[Evidence], judgement: Judgement[Evidence]) -> str:
    preset = "" if study.selection.preset == "published" else f" --preset {study.selection.preset}"
    return f"{study.paper.name} reproduce{preset} --from-scratch --claim {judgement.claim.id}"


def part_texts[Evidence](judgement: Judgement[Evidence]) -> dict[str, str]:
    return {
        ", ".join(filter(None, [part.part.name, guess])): _part_text(part)
        for guess, parts in judgement.guesses.items()
        for part in parts
    }


def _part_text(part: JudgedPart) -> str:
    look = part.shown
    if not look.draws:
        return "? not run"
    name = f"{look.comparison.name}: " if look.comparison.name else ""
    return f"{MARKS[part.finding]} {name}{look.estimate}, {look.outcome}"


def verdict_text[Evidence](judgement: Judgement[Evidence]) -> str:
    """The verdict, with what it lacks if it is not checkable or undecided."""
    text = f"**{judgement.verdict}**"
    if judgement.verdict == "not checkable" and judgement.claim.omission:
        return f"{text} without {judgement.claim.omission.what}"
    if judgement.verdict != "undecided":
        return text
    ends = f": {' or '.join(sorted(judgement.possible))}" if len(judgement.possible) == 2 else ""
    return f"{text}{ends}; needs about {judgement.draws_needed} draws"


def markdown_blocks[Evidence](study: Study[Evidence]) -> dict[str, str]:
    """Everything that the docs show of a study, under the names of their blocks."""
    paper, claims = study.paper, list(_by_claim(study))
    header = ["Claim", *(paper.readings[reading] for reading in study.readings)]

    def row(title: str, readings: list[Judgement[Evidence]]) -> list[str]:
        return [title, *(f"**{one.verdict}**" for one in readings)]

    headlines = (row(j[0].claim.statement, j) for j in claims if j[0].claim.id in paper.headlines)
    linked = (row(f"[{j[0].claim.statement}](#{j[0].claim.id})", j) for j in claims)
    blocks = {
        "headlines": markdown_table(header, headlines),
        "verdicts": markdown_table(header, linked),
        "claims": "\n\n".join(_section(study, readings) for readings in claims),
        **paper.tables(study.evidence),
    }
    return {f"{paper.name}-{name}": text for name, text in blocks.items()}


def _by_claim[Evidence](study: Study[Evidence]) -> Iterator[list[Judgement[Evidence]]]:
    return (list(group) for _, group in groupby(study.judgements, lambda one: one.claim.id))


def _section[Evidence](study: Study[Evidence], readings: list[Judgement[Evidence]]) -> str:
    claim, texts = readings[0].claim, list(map(part_texts, readings))
    names = dict.fromkeys(name for text in texts for name in text)
    rows = [[name, *(text.get(name, "") for text in texts)] for name in names]
    rows.append(["Verdict", *map(verdict_text, readings)])
    omitted = f" The paper omits {claim.omission.what}." if claim.omission else ""
    cost = duration(sum(one.seconds for one in readings))
    bound = "at least" if any(one.verdict == "undecided" for one in readings) else "about"
    return "\n\n".join(
        [
            f"### {claim.id}",
            f"**{claim.statement}** (Section {claim.section}). {claim.rule}{omitted}",
            markdown_table(["", *(study.paper.readings[one.reading] for one in readings)], rows),
            f"`{rerun_command(study, readings[0])}` reruns it, in {bound} {cost}.",
        ]
    )


def effects_figure[Evidence](study: Study[Evidence]) -> Figure:
    """The interval behind each part of the main claims, under the first guess."""
    claims = [j for j in _by_claim(study) if j[0].claim.id in study.paper.plotted]
    parts = [[next(iter(one.guesses.values())) for one in readings] for readings in claims]
    heights = [len(by_reading[0]) + 0.4 for by_reading in parts]
    figure = Figure(
        figsize=(8, 0.9 + 0.24 * sum(heights) + 0.3 * len(claims)), layout="constrained"
    )
    panels = figure.subplots(len(claims), sharex=True, height_ratios=heights, squeeze=False)[:, 0]
    for axes, readings, by_reading in zip(panels, claims, parts, strict=True):
        for index, (one, judged) in enumerate(zip(readings, by_reading, strict=True)):
            colour, shift = f"C{index}", 0.3 * (index - (len(readings) - 1) / 2)
            axes.plot([], [], "o-", color=colour, label=study.paper.readings[one.reading])
            for row, part in enumerate(judged):
                mean, low, high, n, counted = part.shown.estimate
                if n >= study.schedule.looks[0]:
                    axes.plot([low, high], [row + shift] * 2, color=colour)
                face = colour if part.finding else "white"
                axes.plot(mean, row + shift, "o", color=colour, markerfacecolor=face, markersize=5)
        edges = judged[0].shown.comparison.standard.edges
        axes.axvspan(edges[0], edges[-1], facecolor="0.88", edgecolor="0.6", zorder=0)
        axes.set_yticks(range(len(judged)), [part.part.name for part in judged])
        axes.set_ylim(len(judged) - 0.3, -0.7)
        axes.set_title(readings[0].claim.statement, loc="left", fontsize="medium")
    measure = (
        "Share of draws; the line is the rate" if counted else "Difference; grey is the margin"
    )
    panels[-1].set_xlabel(f"{measure}. A hollow point is still open.")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return figure


def save_figures[Evidence](study: Study[Evidence], folder: Path) -> None:
    figures = {name: draw(study.evidence) for name, draw in study.paper.figures.items()}
    for name, figure in (figures | {"effects": effects_figure(study)}).items():
        figure.savefig(folder / f"{study.paper.name}-{name}.png", dpi=100)
