"""Calls retrodict from Python with nothing installed. Run it in this folder, with retrodict on the PATH.

The retrodict package does more: it takes arrays and tables, and shows the report in a notebook. See docs/python.md.
"""

import json
import subprocess
from typing import Any


def solve(*arguments: str) -> dict[str, Any]:
    """Returns the result of `retrodict solve`. A failure raises CalledProcessError, after the command's message."""
    run = subprocess.run(["retrodict", "solve", *arguments, "--json"], stdout=subprocess.PIPE, encoding="utf-8")
    if run.returncode not in (0, 3):  # 3 delivers a result too, with "converged" false
        run.check_returncode()
    return json.loads(run.stdout)


if __name__ == "__main__":
    result = solve("matrix.csv", "measurements.csv", "--ratio", "I-131/Cs-137=3:10")
    for total in result["totals"]:
        print(f"{total['name']}: {total['estimate']:.0f} TBq ({total['lower']:.0f} to {total['upper']:.0f})")
