"""A paper with one experiment. Other processes import it, and run it as a command."""

import os
import time
from functools import partial
from pathlib import Path

import numpy as np

from fewlabels.experiments.cells import Cell
from fewlabels.experiments.claims import Claims, single
from fewlabels.experiments.command import reproduce_command
from fewlabels.experiments.paper import Paper, Preset
from fewlabels.experiments.standards import HELPS

REVISION = 1
GAINS = {"clear": 0.5, "faint": 0.01}  # of the method, on each dataset
SECONDS = {"clear": 100, "faint": 15}


def spectrum(seed, home, data="clear"):
    """Log the call, then fail or hang if the test has left a file that says so."""
    with open(Path(home, "calls"), "a") as calls:
        calls.write(f"{seed} {os.getpid()}\n")
    if Path(home, f"fail-{seed}").exists():
        raise RuntimeError(f"seed {seed} is unlucky")
    if Path(home, f"hang-{seed}").exists():
        Path(home, f"hang-{seed}").unlink()
        time.sleep(120)
    matrix = np.random.default_rng(seed).normal(size=(200, 200))
    gain = GAINS[data] + 0.05 * (-1) ** seed
    return {"norm": np.linalg.norm(matrix @ matrix.T), "corner": matrix[0, :2], "gain": gain}


def cell_of(experiment, settings):
    return Cell({"spectrum": spectrum}[experiment], settings, SECONDS[settings["data"]], REVISION)


def cell(home, data, seed):
    return cell_of("spectrum", {"seed": seed, "home": str(home), "data": data})


def cells(home, n=6):
    return [cell(home, "clear", seed) for seed in range(n)]


def paper(home):
    """The clear gain is decided at the first look, and the faint one never."""

    def gain(results, first_seed, data, draw):
        seed = first_seed + draw + 100 * (data == "faint")
        return (results.value(cell(home, data, seed)) or {"gain": np.nan})["gain"]

    claims = Claims()
    for data in GAINS:

        @claims.add(data, "II", f"It gains on {data} data")
        def gains(gain, data=data):
            """The gain is over the margin."""
            yield single(data, partial(gain, data), HELPS)

    return Paper(
        name="toy",
        claims=claims,
        headlines=["clear"],
        plotted=["clear", "faint"],
        readings={"one": "One reading", "other": "Another"},
        datasets=list(GAINS),
        presets={"quick": Preset(follows_claims=False), "published": Preset()},
        cell_of=cell_of,
        evidence=lambda results, preset: {
            "one": partial(gain, results, 0),
            "other": partial(gain, results, 1000),
        },
        background=lambda gain, draws: gain("clear", 0),
        sentinels=cells(home, 1),
        tolerance=lambda cell, measure: 0.001 if measure == "gain" else None,
        figures={},
        tables=lambda evidence: {},
        shipped=home / "shipped",
    )


if __name__ == "__main__":
    reproduce_command(paper(Path.cwd()))()
