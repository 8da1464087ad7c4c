"""Use a kit as a porter does: by its commands, and by filling in the starter port."""

import json
import re
import sys
from contextlib import redirect_stdout
from importlib.util import module_from_spec, spec_from_file_location
from io import StringIO
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import pytest
from click.testing import CliRunner

from fewlabels.conformance import Case, read_steps

END_OF_BLANKS = "# The rest calls your functions"


def run_verb(package, *arguments):
    main = resolve_name(f"{package}.cli:main")
    return CliRunner().invoke(main, ["conformance", *map(str, arguments)], catch_exceptions=False)


def write_kit(package, folder):
    result = run_verb(package, "write", folder)
    assert result.exit_code == 0, result.output
    return folder


def as_arrays(value, precision="float64"):
    """Inputs as a port of this precision holds them."""
    match value:
        case dict():
            return {key: as_arrays(item, precision) for key, item in value.items()}
        case [dict(), *_]:
            return [as_arrays(item, precision) for item in value]
        case list():
            array = np.array(value)
            return array.astype(precision) if array.dtype.kind == "f" else array
    return value


def read_cases(kit):
    def read(path):
        document = json.loads(path.read_text())
        tolerances = document["tolerance"]["float32"], document["tolerance"]["float64"]
        return Case(path.stem, document["inputs"], read_steps(path), *tolerances)

    return {path.stem: read(path) for path in kit.glob("*.json")}


def starter(package, folder, solution=None):
    """The starter port as a module, with the functions of the file `solution` pasted into it."""
    assert run_verb(package, "starter", folder).exit_code == 0
    path = folder / "port.py"
    if solution:
        pasted = Path(__file__).with_name(solution).read_text()
        pasted = re.sub(r"(?m)^from port import .*", "", pasted)
        path.write_text(path.read_text().replace(END_OF_BLANKS, f"{pasted}\n\n{END_OF_BLANKS}"))
    spec = spec_from_file_location("port", path)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        spec.loader.exec_module(port := module_from_spec(spec))
    del sys.modules["kit_files"]
    return port


def run_port(port, *arguments):
    """The lines that `python port.py ARGUMENTS` prints."""
    with pytest.MonkeyPatch.context() as patch, redirect_stdout(StringIO()) as output:
        patch.setattr(sys, "argv", ["port.py", *map(str, arguments)])
        port.main(port.KINDS, port.fit)
    return output.getvalue().splitlines()
