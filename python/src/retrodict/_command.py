"""Runs the command, and turns its failures into exceptions and its caveats into warnings."""

import json
import os
import subprocess
import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ._tables import spell

COMMAND = Path(__file__).parent / "bin" / ("retrodict.exe" if sys.platform == "win32" else "retrodict")

DONE, NOT_CONVERGED, INTERRUPTED = 0, 3, 130

# Flags that are given once for each entry of a list or a dictionary, and those whose parts stand between colons.
REPEATED = {"ratio", "threshold", "ensemble"}
RANGES = {"slices"}


class RetrodictError(Exception):
    """The command refused its input, or failed. The message is its own."""


class RetrodictWarning(UserWarning):
    """Something to know before relying on a result. `code` is stable, and the message is for people."""

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code


def environment() -> dict[str, str]:
    """Lets the command find libnetcdf in a conda environment that was never activated, as a notebook's kernel may not be."""
    conda = {"CONDA_PREFIX": sys.prefix} if Path(sys.prefix, "conda-meta").is_dir() else {}
    return {**conda, **os.environ}


def flags(options: Mapping[str, object]) -> Iterator[str]:
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if isinstance(value, bool | np.bool_):
            yield f"{flag}={value}"
        elif value is not None:
            if isinstance(value, Mapping):
                parts = [key if part is None else f"{key}={':'.join(_parts(part))}" for key, part in value.items()]
            else:
                parts = _parts(value)
            for text in parts if name in REPEATED else [(":" if name in RANGES else ",").join(parts)]:
                yield f"{flag}={text}"


def _parts(value: Any) -> list[str]:
    return [spell(part) for part in value] if isinstance(value, list | tuple) or np.ndim(value) == 1 else [spell(value)]


def run(task: str, arguments: Sequence[str], options: Mapping[str, object], folder: Path) -> dict[str, Any]:
    """Returns the command's JSON. Messages leave out the folder, which holds the inputs that were in memory."""

    def plain(message: str) -> str:
        return message.replace(f"{folder}{os.sep}", "")

    line = [str(COMMAND), task, *flags(options), "--json", "--", *arguments]
    with subprocess.Popen(line, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=environment()) as process:
        try:
            output, messages = process.communicate()
        except BaseException:
            # The command removes what it has begun to write.
            process.terminate()
            process.communicate()
            raise
    if process.returncode == INTERRUPTED:
        raise KeyboardInterrupt
    if process.returncode not in (DONE, NOT_CONVERGED):
        text = "\n" + messages.decode(errors="replace")
        message = text.partition("\nretrodict: ")[2] or text
        message = plain(message.partition("\nSee '")[0].strip())
        raise RetrodictError(message or f"the command was ended with status {process.returncode}, as when memory runs out")
    result: dict[str, Any] = json.loads(output)
    for caveat in result.get("warnings") or []:
        warnings.warn(RetrodictWarning(plain(caveat["message"]), caveat["code"]), stacklevel=4)
    return result
