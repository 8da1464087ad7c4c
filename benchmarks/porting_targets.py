"""The scores of right and wrong fits on the kits' end-to-end targets, for docs/porting.md."""

import numpy as np

from classtering import Classtering
from classtering.conformance.target import target as classtering_target
from fewlabels.conformance import Target
from fewlabels.conformance.targets import Run
from msaeclust import MSAEClust
from msaeclust.conformance.target import target as msaeclust_target


def report(name: str, target: Target, model: Classtering | MSAEClust) -> None:
    runs = []
    for seed, labels in enumerate(target.inputs["labels"]):
        model.set_params(random_state=seed, progress=False).fit(target.inputs["X"], labels)
        runs.append(Run(model.labels_, np.asarray(model.transduction_)))
    print(f"{name}:", "; ".join(map(str, target.judge(runs))), flush=True)


def main() -> None:
    target = classtering_target()
    k, paper = target.inputs["n_factors"], {"search": "authors", "spread_labels": False}
    report("Classtering, the authors' search", target, Classtering(k, **paper))
    report("Classtering, our defaults", target, Classtering(k))
    report("Classtering, no births", target, Classtering(k, n_components=2, **paper))

    target = msaeclust_target()
    small = {"ensemble_size": target.inputs["ensemble_size"], "n_jobs": 1}
    report("MSAEClust", target, MSAEClust(**small))
    report("MSAEClust, no classification loss", target, MSAEClust(classification_weight=0, **small))


if __name__ == "__main__":
    main()
