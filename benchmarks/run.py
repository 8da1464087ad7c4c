"""Rerun every benchmark, one after another: python benchmarks/run.py. Keep the machine quiet."""

import subprocess
import sys
from pathlib import Path

APART = ("committee.py", "gpu.py", "gpu_claims.py")  # they need outside tables, or a GPU

for script in sorted(Path(__file__).parent.glob("*.py")):
    if script.name not in ("run.py", "timing.py", "page.py", *APART):
        print(f"\n{script.name}", flush=True)
        subprocess.run([sys.executable, script], check=True)
