"""The criteria, on results made up to agree with the paper and to contradict it."""

import numpy as np
import pytest
from msaeclust.experiments.trials import competitor, ensemble

from fewlabels.experiments import Record, Results
from msaeclust.experiments.claims import judge
from msaeclust.experiments.evidence import Evidence
from msaeclust.experiments.protocol import cells_of

GAINS = {  # over k-means, as the paper describes them
    "ITML": {"spambase": 0.05, None: -0.05},
    "PCKmeans": {"mushroom": -0.04, None: 0.03},
    "MPCKmeans": {"spambase": 0.2, "usps": -0.04, None: 0.04},
    "SeededKmeans": {None: 0.005},
    "ours": {"spambase": 0.19, None: 0.2},
}


def as_in_the_paper(data, method, per_class, size, changes):
    name = data.partition("-")[0]
    gains = GAINS.get(method, {None: 0})
    nmi = 0.16 + gains.get(name, gains[None]) - 0.05 * bool(changes)
    if (name, method) == ("spambase", "ours"):
        nmi -= 0.05 * (per_class > 30) + 0.03 * (size == 10)
    return nmi - 0.01 * (per_class == 20 and method.endswith("PCKmeans"))


def made_up(nmi_of):
    rng, records = np.random.default_rng(0), {}

    def row(settings, method, size=30):
        nmi = nmi_of(settings["data"], method, settings["per_class"], size, settings.get("changes"))
        nmi += rng.normal(0, 1e-4)
        return {"nmi": [nmi], "nmi_labelled": [nmi + 0.3 * (method == "ours")], "purity": nmi}

    for cell in cells_of("published"):
        settings = cell.settings
        if cell.function is competitor:
            value = row(settings, settings["method"])
        elif cell.function is ensemble:
            value = [
                row(settings, "ours", size) | {"draw": settings["draws"][0], "size": size}
                for size in settings["sizes"]
            ]
        else:
            continue
        records[cell.key] = Record(cell.experiment, settings, value, 0, "", {})
    return Evidence.of(Results(records, []))


def test_claims_hold_on_results_made_to_fit_them():
    claims = judge(made_up(as_in_the_paper), "")
    assert {claim.claim: claim.verdict for claim in claims if claim.verdict != "holds"} == {}


def test_a_method_that_loses_everywhere_fails_its_claims():
    def losing(data, method, *rest):
        return 0.01 if method == "ours" else as_in_the_paper(data, method, *rest)

    verdicts = {claim.claim: claim.verdict for claim in judge(made_up(losing), "")}
    assert verdicts["MSAEClust is best on every dataset but Spambase"] == "fails"
    assert verdicts["MSAEClust is always above k-means"] == "fails"
    assert verdicts["MPCKmeans leads on Spambase"] == "holds"


@pytest.mark.parametrize(
    ("reading", "loses"),
    [
        ("One-hot", lambda data, changes: data == "splice-one-hot"),
        ("No decay on USPS", lambda data, changes: data == "usps" and changes == {"decay": 0.0}),
    ],
)
def test_a_reading_that_disagrees_is_named(reading, loses):
    def nmi_of(data, method, per_class, size, changes):
        lost = method == "ours" and loses(data, changes)
        return 0.0 if lost else as_in_the_paper(data, method, per_class, size, changes)

    first = judge(made_up(nmi_of), "")[0]
    assert first.verdict == "holds"
    assert f"*{reading}*, **partly** instead" in first.value


def test_two_readings_that_flip_a_verdict_only_together_are_shown():
    def nmi_of(data, method, per_class, size, changes):
        if method == "ours" and data in ("splice-integer", "usps"):
            return 0.5 if changes == {"decay": 0.0} else 0.0
        return as_in_the_paper(data, method, per_class, size, changes)

    claims = judge(made_up(nmi_of), "")
    assert claims[0].verdict == "partly"
    assert claims[0].value.count("instead") == 1
    assert claims[0].value.endswith("*One-hot, and no decay on USPS*: **holds** instead")
    assert "One-hot, and" not in claims[1].value
