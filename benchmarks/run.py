"""Rerun every benchmark, one after another: python benchmarks/run.py. Keep the machine quiet."""

import subprocess
import sys
from pathlib import Path

for script in sorted(Path(__file__).parent.glob("*.py")):
    if script.name not in ("run.py", "committee.py", "gpu.py", "timing.py"):
        print(f"\n{script.name}", flush=True)
        subprocess.run([sys.executable, script], check=True)
