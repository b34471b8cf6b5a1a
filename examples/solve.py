"""Calls retrodict from Python. Run it in this folder, with retrodict on the PATH."""
import json
import subprocess
import sys
from typing import Any


def solve(*arguments: str) -> dict[str, Any]:
    """Returns the result of `retrodict solve`. For arrays in memory, pass a file from numpy.savez(file, M=M, y=y)."""
    run = subprocess.run(["retrodict", "solve", *arguments, "--json"], stdout=subprocess.PIPE, encoding="utf-8")
    if run.returncode not in (0, 3):  # 3 delivers a result too, with "converged" false
        sys.exit(run.returncode)
    return json.loads(run.stdout)


if __name__ == "__main__":
    result = solve("matrix.csv", "measurements.csv", "--ratio", "I-131/Cs-137=3:10")
    for total in result["totals"]:
        print(f"{total['name']}: {total['estimate']:.0f} TBq ({total['lower']:.0f} to {total['upper']:.0f})")
