"""Runs the command that is inside the package."""

import os
import subprocess
import sys

from ._command import COMMAND, environment


def main() -> None:
    if sys.platform == "win32":  # where exec returns to the shell at once
        sys.exit(subprocess.call([COMMAND, *sys.argv[1:]], env=environment()))
    os.execve(COMMAND, [str(COMMAND), *sys.argv[1:]], environment())


if __name__ == "__main__":
    main()
