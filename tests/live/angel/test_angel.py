"""Runs isolated.py where Angel, which listens on every interface, has only loopback."""

import subprocess
import sys
from pathlib import Path

import pytest

from support.labs import angel


def test_in_a_private_network():
    if subprocess.run([*angel.NAMESPACES, "true"]).returncode != 0:
        pytest.skip("may not create namespaces")
    angel.download()
    tests = Path(__file__).with_name("isolated.py")
    assert subprocess.run([*angel.ISOLATED, sys.executable, "-m", "pytest", tests]).returncode == 0
