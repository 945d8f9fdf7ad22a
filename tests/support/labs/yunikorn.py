"""The real YuniKorn scheduler core on loopback, with yunikorn_shim/ in place of Kubernetes. Needs Go."""

import json
import subprocess
from pathlib import Path
from typing import Any

from support import CACHE
from support.exporter import direct


def build() -> Path:
    program = CACHE / "yunikorn_shim"
    command = ["go", "build", "-buildvcs=false", "-o", str(program), "."]
    subprocess.run(command, cwd=Path(__file__).with_name("yunikorn_shim"), check=True)
    return program


class YuniKorn:
    """Starts with the cluster of yunikorn_shim/scenario.txt. No pod really runs."""

    def __init__(self) -> None:
        self.process = subprocess.Popen([build()], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.url = self._answer()

    def _answer(self) -> str:
        assert self.process.stdout
        line: str = self.process.stdout.readline()
        assert line, "the scheduler has exited"
        return line.strip()

    def run(self, command: str) -> None:
        """Sends one of the commands in shim.go. The core applies it a little later."""
        print(command, file=self.process.stdin, flush=True)
        assert self._answer() == "ok"

    def get(self, path: str) -> Any:
        with direct.open(self.url + path, timeout=60) as reply:
            return json.load(reply)

    def __enter__(self) -> "YuniKorn":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.communicate()
