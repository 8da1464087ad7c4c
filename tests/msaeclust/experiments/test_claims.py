"""The criteria, on results made up to agree with the paper and to contradict it."""

from fewlabels.experiments.paper import Selection, Study
from fewlabels.experiments.store import Results
from msaeclust.experiments.reproduce import PAPER

GAINS = {  # over k-means, as the paper describes them
    "ITML": {"spambase": 0.05, None: -0.05},
    "PCKmeans": {"mushroom": -0.04, None: 0.03},
    "MPCKmeans": {"spambase": 0.21, "usps": -0.04, None: 0.04},
    "SeededKmeans": {None: 0.005},
    "ours": {"spambase": 0.195, None: 0.2},
}


def as_in_the_paper(settings, method, size):
    name, changes = settings["data"].partition("-")[0], settings.get("changes", {})
    gains = GAINS.get(method.partition(" ")[0].strip(","), {None: 0})
    ablated = changes.keys() & {"equal_widths", "classification_weight"}
    nmi = 0.16 + gains.get(name, gains[None]) - 0.05 * bool(ablated)
    if (name, method) == ("spambase", "ours"):
        nmi -= 0.02 * (settings["per_class"] > 30) + 0.03 * (size == 10)
    return nmi - 0.02 * (
        settings["per_class"] == 20 and "PCKmeans" in method and name != "spambase"
    )


def made_up(nmi_of):
    def row(settings, method, size=30):
        nmi = nmi_of(settings, method, size)
        return {"nmi": [nmi], "nmi_labelled": [nmi + 0.3 * (method == "ours")], "purity": nmi}

    def value_of(cell):
        settings = cell.settings
        if cell.experiment == "similarity":
            return {"cka": 0.95 if "equal_widths" in settings["changes"] else 0.8}
        if cell.experiment == "competitor":
            return row(settings, settings["method"])
        (draw,) = settings["draws"]
        return [row(settings, "ours", n) | {"draw": draw, "size": n} for n in settings["sizes"]]

    return value_of


def test_claims_hold_on_results_made_to_fit_them(judge_made_up):
    verdicts = judge_made_up(PAPER, made_up(as_in_the_paper))
    assert dict(verdicts[verdicts != "holds"]) == {}


def test_the_readings_are_judged_apart(judge_made_up):
    def losing_as_printed(settings, method, size):
        lost = method == "ours" and "decay" not in settings["changes"]
        return 0.01 if lost else as_in_the_paper(settings, method, size)

    verdicts = judge_made_up(PAPER, made_up(losing_as_printed))
    assert set(verdicts.xs("program", level="reading")) == {"holds"}
    printed = verdicts.xs("printed", level="reading")
    assert list(printed[["best-on-five", "above-kmeans", "mpck-leads", "labels-help"]]) == [
        *("fails", "fails", "holds", "no effect")
    ]


def test_the_program_reading_has_its_own_settings_and_draws():
    steps = Study(PAPER, Results(), Selection(readings=["program"])).steps()
    cells = [cell.settings for step in steps for cell in step]
    assert min(cell.get("draws", [cell.get("draw")])[0] for cell in cells) == 100
    assert {cell["method"] for cell in cells if "ITML" in cell.get("method", "")} == {"ITML 0.3.0"}
    program = {"reconstruction": "mean", "decay": 0.0, "bottleneck_floor": False}
    assert all(cell["changes"].items() >= program.items() for cell in cells if "changes" in cell)
    assert not any("integer" in cell["data"] for cell in cells)
