import json
import os

import pytest

from support import ROOT
from support.clusters.yarn import recorded
from support.exporter import once, run
from support.page import Page

YARN = "sources:\n  - type: yarn\n    urls: [http://127.0.0.1:1]\n"

MISTAKES = [
    ("poll_intervall: 5s\n", ":1: poll_intervall: unknown key; did you mean poll_interval?"),
    ("sources:\n  - type: yarn\n    url: a\n", ":3: sources[0].url: unknown key; did you mean urls?"),
    ("sources:\n  - typ: yarn\n", ":2: sources[0].typ: unknown key; did you mean type?"),
    ("sources:\n  - type: yarm\n", ':2: sources[0].type: "yarm" is not supported; did you mean yarn?'),
    ("sources:\n  - type: yarn\n", ":2: sources[0].urls: an address is needed"),
    ("# nothing\n", ":1: holds no settings"),
    ("sources: [yarn]\n", ":1: sources[0]: must hold keys and values"),
    (
        YARN + "    workers: {enable: no}\n",
        ":4: sources[0].workers.enable: unknown key; did you mean enabled?",
    ),
    (YARN + "    workers: {enabled: maybe}\n", ":4: sources[0].workers.enabled: must be true or false"),
    (YARN + "    urls: [b]\n", ":4: sources[0].urls: is given twice"),
    (YARN + "timeout: 10\n", ":4: timeout: must be a duration with a unit"),
    (YARN + "timeout: 0s\n", ":4: timeout: must be a duration"),
    (YARN + "max_age: 5s\n", ":4: max_age: must be longer than poll_interval"),
    (YARN + "max_jobs: -1\n", ":4: max_jobs: must be a whole number"),
    (
        YARN + "  - {type: yarn, urls: b}\n",
        ':4: sources[1].cluster: there is already a yarn source for cluster "default"',
    ),
    (
        YARN + "    host_exporters: {url: 'http://a:1'}\n",
        ":4: sources[0].host_exporters.url: must hold {node}",
    ),
    (
        YARN + "    tls_config: {cert_file: a}\n",
        ":4: sources[0].tls_config.cert_file: this and key_file go together",
    ),
    (YARN + "    kerberos: {}\n    basic_auth: {username: a}\n", ":4: sources[0].kerberos: give only one of"),
    (YARN + "---\ntimeout: 5s\n", ":4: a second document starts here"),
    ("{timeout: 5s},\n", "stray comma"),
    ("sources:\n  - {type: yarn, urls: ftp://a}\n", ":2: sources[0].urls: must be an http or https address"),
    ("sources:\n  - type: yarn\n    urls: http://a:1, http://b:1\n", "write several as [a, b]"),
    ("sources:\n\t- type: yarn\n", ":2: not valid YAML"),
    ("a: " + "[" * 5000, "not valid YAML"),
    ("#" * (2 << 20), "File too large"),
]


@pytest.mark.parametrize(("text", "message"), MISTAKES, ids=range(len(MISTAKES)))
def test_a_mistake_is_refused_with_its_place(tmp_path, text, message):
    path = tmp_path / "settings.yml"
    path.write_text(text)
    result = run("once", "--config.file", str(path))
    assert result.returncode == 2
    assert str(path) in result.stderr
    assert message in result.stderr
    assert not result.stdout


@pytest.mark.parametrize(
    "line",
    [
        "urls: http://me:hunter2@127.0.0.1:1",
        "urls: me:hunter2@127.0.0.1:1",
        "urls: http://me:hun/hunter2@127.0.0.1:1",
        "urls: http://127.0.0.1:1/?token=hunter2",
        "urls: a\n    basic_auth: {username: me, password:hunter2}",
        "urls: a\n    basic_auth: me:hunter2",
        "urls: a\n    basic_auth: {username: me, password: [hunter2]}",
        "urls: a\n    basic_auth: {username: me, password: *hunter2}",
    ],
)
def test_a_refusal_does_not_repeat_a_secret(tmp_path, line):
    (tmp_path / "settings.yml").write_text(f"sources:\n  - type: yarn\n    {line}\n")
    result = run("once", "--config.file", str(tmp_path / "settings.yml"))
    assert result.returncode == 2
    assert "hunter2" not in result.stderr


CLEAN = """timeout: 20s
sources:
  - type: yarn
    cluster: prod
    urls: [http://ADDRESS]
    authorization:
      credentials_file: FOLDER/token
"""

HABITS = {
    "clean": lambda text: text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: f"# comment\n{text}".replace("\n", "\r").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "trailing slash": lambda text: text.replace("]", "/]").encode(),
    "no scheme": lambda text: text.replace("http://", "").encode(),
    "one address": lambda text: text.replace("[", "").replace("]", "").encode(),
    "capitals": lambda text: text.replace("yarn", "YARN").replace("http", "HTTP").encode(),
    "home": lambda text: text.replace(text.split()[-1], "~/token").encode(),
    "relative path": lambda text: text.replace(text.split()[-1], "token").encode(),
    "document marks": lambda text: f"---\n{text}    workers:\n...\n".encode(),
    "closing mark": lambda text: f"{text}---\n".encode(),
    "spaced duration": lambda text: text.replace("20s", "20 s").encode(),
}


@pytest.mark.parametrize("habit", HABITS)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, habit):
    (tmp_path / "token").write_bytes("word\r\n".encode("utf-8-sig"))
    with recorded("3.4.2-idle") as cluster:
        text = CLEAN.replace("ADDRESS", cluster.server.address).replace("FOLDER", str(tmp_path))
        (tmp_path / "settings.yml").write_bytes(HABITS[habit](text))
        result = run(
            "once", "--config.file", str(tmp_path / "settings.yml"), env=os.environ | {"HOME": str(tmp_path)}
        )
    assert result.returncode == 0, result.stderr
    assert (
        Page(result.stdout).value("scheduler_allocated", cluster="prod", source="yarn", resource="cpu") == 13
    )
    assert {request.headers["Authorization"] for request in cluster.server.requests} == {"Bearer word"}


def test_with_no_settings_the_host_is_exported():
    page = Page(run("once").stdout)
    assert len(page.series("core_utilization_ratio", cluster="local", source="host")) == os.cpu_count()


def test_the_example_settings_work_as_shipped():
    result = run("once", "--config.file", str(ROOT / "config" / "cluster_exporter.yml"))
    assert Page(result.stdout).value("source_up", cluster="local") == 1


def test_a_source_flag_repeated_names_a_pair():
    with recorded("3.4.2-idle") as cluster:
        result = run("once", "--source", "yarn=127.0.0.1:1", "--source", f"yarn={cluster.server.url}")
    assert Page(result.stdout).by("source_up", "cluster") == {"default": 1}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--sorce"], "--sorce"),
        (["--source", "yarm"], "did you mean yarn?"),
        (["--source", "yarn"], "an address is needed"),
        (["--host-exporters", "http://{node}:1"], "needs a scheduler"),
        (["--web.listen-address", "10140"], "HOST:PORT"),
        (["--config.file", "/nonexistent.yml"], "/nonexistent.yml: No such file"),
    ],
)
def test_a_wrong_flag_exits_with_2(arguments, message):
    result = run(*arguments)
    assert result.returncode == 2
    assert message in result.stderr


def test_version():
    assert run("--version").stdout.startswith("cluster_exporter 0.")


def test_excluded_families_are_left_out():
    with recorded() as cluster:
        page = once(cluster.source, exclude_metrics=["cluster_node_*", "process_*", "cluster_job_info"])
    assert page.series("job_allocated")
    assert not [
        name for name in page.families if name.startswith(("cluster_node_", "process_", "cluster_job_info"))
    ]


def test_json_log_lines_are_json():
    result = run("once", "--source", "yarn=127.0.0.1:1", "--log.format", "json")
    (line,) = map(json.loads, result.stderr.splitlines())
    assert line["level"] == "error"
    assert "http://127.0.0.1:1/ws/v1/cluster/info: Connection refused" in line["msg"]
