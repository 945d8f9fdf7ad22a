"""The manual's examples and links. No example is allowed to reach the hosts that it names."""

import re
import shlex
import subprocess

import bcrypt
import pytest
import yaml

from support import ROOT
from support.certificates import Authority
from support.exporter import Exporter, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
# Every source is made before any is polled, so this one's refusal proves the others and stops the run.
LAST_SOURCE = {"type": "yarn", "cluster": "last", "urls": "stop-here", "workers": {"stop_here": 1}}


def blocks(language):
    for page in PAGES:
        text = page.read_text()
        found = re.findall(rf"^ *```{language}\n(.*?)^ *```", text, re.M | re.S)
        if language == "sh":  # An indented block is commands too, unless it is a formula or a diagram.
            prose = re.sub(r"^ *```.*?^ *```", "", text, flags=re.M | re.S)
            found += [
                block for block in re.findall(r"\n\n((?: {4}.*\n)+)", prose) if not re.search(" = |->", block)
            ]
        yield from (pytest.param(block, id=f"{page.stem}-{number}") for number, block in enumerate(found))


def check_settings(settings):
    result = run("once", settings=settings | {"sources": [*settings["sources"], LAST_SOURCE]})
    assert result.returncode == 2
    assert "stop_here: unknown key" in result.stderr


@pytest.mark.parametrize("block", list(blocks("yaml")))
def test_a_settings_example_is_accepted(block, tmp_path):
    example = yaml.safe_load(
        block.replace("HASH_FROM_HTPASSWD", bcrypt.hashpw(b"word", bcrypt.gensalt(4)).decode())
    )
    if "sources" in example:
        check_settings(example)
    elif "tls_server_config" in example:
        Authority(tmp_path, "clients").issue("server")
        (tmp_path / "web.yml").write_text(yaml.safe_dump(example))
        Exporter(arguments=["--web.config.file", str(tmp_path / "web.yml")]).stop()


def test_the_commented_sources_of_the_example_file_are_accepted():
    text = (ROOT / "config" / "cluster_exporter.yml").read_text().partition("\n\n")[2]
    settings = yaml.safe_load(re.sub(r"^( *)# (?=- type|  \w|  # |\w+: )", r"\1", text, flags=re.M))
    assert len(settings["sources"]) == 7
    check_settings(settings)


@pytest.mark.parametrize("block", list(blocks("sh")))
def test_a_command_example_parses_and_names_what_exists(block):
    assert subprocess.run(["bash", "-n"], input=block, text=True).returncode == 0
    for path in re.findall(r"(?<![\w/])(?:scripts|docker|tests)/[\w/.*-]+", block):
        assert list(ROOT.glob(path)), path
    for arguments in re.findall(r"(?:^ *|-- )(?:cluster_exporter|scripts/run) ([^|>\n]*)", block, re.M):
        words = shlex.split(re.sub(r"--config.file \S+", "", arguments), comments=True)
        result = run(*words, settings={"sources": [LAST_SOURCE]})
        assert "stop_here: unknown key" in result.stderr, words


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_and_metric_names_are_real(page):
    text = page.read_text()
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.M)
            assert anchor in {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}
    families = set(re.findall(r"^\| `(\w+)`", (ROOT / "docs" / "metrics.md").read_text(), re.M))
    named = set(re.findall(r"`(cluster_(?!exporter(?:_hosts)?\b)\w*[a-z])[`{]", text))
    assert named <= families
