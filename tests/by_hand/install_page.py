"""The commands in docs/install.md, so that the tests run them as written."""

import re
import textwrap

from support import ROOT


def commands(heading: str) -> str:
    """The first block of commands under this heading."""
    section = (ROOT / "docs/install.md").read_text().split(f"# {heading}\n")[1]
    block = re.search(r"(^    .*\n)+", section, re.MULTILINE)
    assert block, heading
    return textwrap.dedent(block[0])
