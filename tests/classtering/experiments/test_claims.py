"""The criteria, on results made up to agree with the report and to contradict it."""

from classtering.experiments.reproduce import PAPER

HIGH = ("accuracy", "accuracy off the boundary", "exposed", "Rand index", "least sure component")
LOW = ("false alarm", "error in S", "error in dimension", "gap in one mode", "S")


def test_verdicts_follow_the_results(judge_made_up):
    def value_of(cell):
        good = cell.settings.get("search", "authors") == "authors"
        value = dict.fromkeys(HIGH, 0.99 if good else 0.5) | dict.fromkeys(LOW, 0.01 if good else 3)
        gain = cell.settings.get("per_class", 0) / 1000 + 0.02 * (cell.experiment == "fit")
        value["accuracy"] += gain if good else -gain
        return value | {"gap": 1 if good else -1}

    verdicts = judge_made_up(PAPER, value_of)
    assert set(verdicts.xs("authors", level="reading")) == {"holds"}
    assert set(verdicts.xs("thorough", level="reading").drop("one-cluster")) == {"fails"}
