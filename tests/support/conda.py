"""Programs that Debian lacks, from conda-forge."""

import subprocess
from pathlib import Path

from support import CACHE


def conda_program(name: str, package: str) -> Path:
    prefix = CACHE / "conda" / name
    program = prefix / "bin" / name
    if not program.exists():
        options = ["--yes", "--quiet", "--override-channels", "--channel", "conda-forge"]
        subprocess.run(["micromamba", "create", *options, "--prefix", str(prefix), package], check=True)
    return program
