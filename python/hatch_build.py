"""Puts the command into the wheel, and its source into the source archive. GOOS and GOARCH choose another platform."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PLATFORMS = {
    ("linux", "amd64"): "manylinux2014_x86_64",
    ("linux", "arm64"): "manylinux2014_aarch64",
    ("darwin", "amd64"): "macosx_12_0_x86_64",
    ("darwin", "arm64"): "macosx_12_0_arm64",
    ("windows", "amd64"): "win_amd64",
    ("windows", "arm64"): "win_arm64",
}


class CommandHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = Path(tempfile.mkdtemp())
        unpacked = Path(self.root, "go")
        module = unpacked if unpacked.is_dir() else Path(self.root).parent
        included = build_data["force_include"]
        if self.target_name == "sdist":
            tracked = subprocess.check_output(["git", "ls-files", "-z", "--", ":!python", ":!docs", ":!*_test.go", ":!*/testdata/*"], cwd=module, text=True)
            included.update({str(module / name): f"go/{name}" for name in tracked.split("\0") if name})
            return
        if not shutil.which("go"):
            raise RuntimeError("building retrodict needs Go on the PATH; without it, install a wheel")
        system, processor = subprocess.check_output(["go", "env", "GOOS", "GOARCH"], text=True).split()
        name = "retrodict.exe" if system == "windows" else "retrodict"
        # An editable install imports the package from here, so that is where its command has to be.
        command = (Path(self.root, "src/retrodict/bin") if version == "editable" else self.scratch) / name
        build = ["go", "build", "-trimpath", "-ldflags=-s -w", "-o", str(command), "./cmd/retrodict"]
        subprocess.run(build, cwd=module, env={**os.environ, "CGO_ENABLED": "0"}, check=True)
        if version != "editable":
            included.update({str(command): f"retrodict/bin/{name}", str(module / "LICENSE"): "retrodict/LICENSE"})
            build_data.update(pure_python=False, tag=f"py3-none-{PLATFORMS[system, processor]}")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        shutil.rmtree(self.scratch)
