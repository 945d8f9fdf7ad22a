"""The cases that the YuniKorn web UI's own tests assert."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from support import BUILD

TABLE = Path(os.environ["SAMPLES"]) / "yunikorn" / "formatting-cases.tsv"
CASES = [line.split("\t") for line in TABLE.read_text().splitlines()[1:]]


def in_our_terms(name, value):
    if name in ("cpu", "vcore"):
        return ["cpu", "core", str(value / 1000)]
    in_bytes = name in ("memory", "ephemeral-storage") or name.startswith("hugepages-")
    return [name, "byte" if in_bytes else "integer", str(value)]


def arguments_for(kind, given):
    if kind not in ("resources", "percents"):
        return ["amount", *in_our_terms(kind, int(given))]
    arguments = [kind]
    for name, value in ({} if given == "unset" else json.loads(given)).items():
        ours = in_our_terms(name, value)
        arguments += [*ours[:2], str(value / 100)] if kind == "percents" else ours
    return arguments


def test_all_cases_are_there():
    assert len(CASES) == 46


@pytest.mark.parametrize(("kind", "given", "expected"), CASES)
def test_case(kind, given, expected):
    written = subprocess.check_output([BUILD / "format_quantity", *arguments_for(kind, given)], text=True)
    assert written == expected + "\n"
