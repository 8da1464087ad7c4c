"""Write the sample model files of the present format version, and what they predict.

Run it once for each new version, and keep the older files: later releases must open them.
"""

from pathlib import Path

from classtering.cli import main as classtering
from fewlabels.model_files.archive import VERSION
from msaeclust.cli import main as msaeclust

SMALL = {
    msaeclust: ["--ensemble-size", "2", "--n-jobs", "1", "--learning-rate", "0.01"],
    classtering: ["--n-components", "3"],
}

if __name__ == "__main__":
    table = Path(__file__).with_name("fruit.csv")
    for command, options in SMALL.items():
        stem = table.with_name(f"{command.name}-v{VERSION}")
        model, output = f"{stem}.model", ["-o", f"{stem}.csv"]
        fit = ["fit", str(table), "--label", "kind", "--model", model, *output, *options]
        command(fit, standalone_mode=False)
        command(["predict", model, str(table), *output], standalone_mode=False)
