"""`python -m tests.benchmarks [NAME…]` prints the table of ratios."""

import subprocess
import sys
from pathlib import Path

PRINT_ROWS = "from tests.benchmarks.bench_{} import run\nfor row in run(): print(row, flush=True)"

known = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
print("| Job | nn-explorer | Peer | Ratio | Goal |\n|---|---|---|---|---|", flush=True)
for name in sys.argv[1:] or known:
    # A process each, so that one benchmark's threads and memory cannot disturb the next.
    subprocess.run([sys.executable, "-c", PRINT_ROWS.format(name)], check=True)
