"""Each test builds the last commit from nothing, as a newcomer would. Run with -s to see the times."""

import contextlib
import json
import re
import resource
import shutil
import subprocess
import time

import pytest

from by_hand.debian_root import debian_root
from by_hand.install_page import commands
from support import ROOT, free_port, wait_for
from support.clusters import yarn
from support.exporter import direct
from support.page import Page

BUILD_SECONDS = 3600
DEMO_UNTIL_READY = """
    scripts/demo > demo.log &
    until grep -qs Ctrl-C demo.log; do kill -0 $!; sleep 1; done
    kill $! && wait $! && cat demo.log"""


def clone(folder):
    subprocess.run(["git", "clone", "--quiet", ROOT.as_uri(), folder], check=True)


def add_micromamba(root, folder):
    """For cpp-httplib, so that the test needs no way to its upstream."""
    with open(shutil.which("micromamba"), "rb") as program:
        root.write(f"{folder}/micromamba", program.read(), 0o755)


def wait_until_serving(process, port):
    def serving():
        if process.poll() is not None:
            pytest.fail(f"it ended with {process.returncode}")
        page = Page(direct.open(f"http://127.0.0.1:{port}/metrics").read().decode())
        return page.value("source_up", source="host") == 1

    wait_for(serving, "the exporter", BUILD_SECONDS)


@contextlib.contextmanager
def timed(what):
    def cpu_seconds():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    start, cpu_start = time.monotonic(), cpu_seconds()
    yield
    print(f"{what}: {time.monotonic() - start:.0f} s, {cpu_seconds() - cpu_start:.0f} s of CPU", flush=True)


def test_a_prefix_works_after_its_clone_is_deleted(tmp_path):
    clone(tmp_path / "clone")
    script = commands("From source").replace("/usr/local", str(tmp_path / "prefix"))
    subprocess.run(["sh", "-ec", script], cwd=tmp_path / "clone", check=True)
    shutil.rmtree(tmp_path / "clone")
    with yarn.recorded() as cluster:
        command = [tmp_path / "prefix/bin/cluster_exporter", "once", f"--source=yarn={cluster.server.url}"]
        page = Page(subprocess.check_output(command, cwd="/", text=True))
    nodes = yarn.recording("3.4.2-busy/nodes.json")["nodes"]["node"]
    assert (
        page.value("scheduler_allocated", resource="cpu")
        == sum(node["usedVirtualCores"] for node in nodes)
        > 0
    )


def test_the_readmes_commands_work_for_a_user_with_sudo_and_for_root():
    with debian_root() as root:
        root.install("git", "sudo")
        root.shell("useradd --create-home --shell /bin/bash newcomer")
        root.write("/etc/sudoers.d/newcomer", "newcomer ALL=(ALL) NOPASSWD: ALL\n", 0o440)
        add_micromamba(root, "/home/newcomer/.local/bin")
        clone(root.path("/home/newcomer/project"))
        root.shell("chown --recursive newcomer: /home/newcomer")
        for user in ("newcomer", "root"):
            port = free_port()
            enter = "cd /home/newcomer/project\n"
            run = f"{enter}scripts/run --web.listen-address 127.0.0.1:{port}"
            with timed(f"scripts/run as {user}"), root.running(run, user) as process:
                wait_until_serving(process, port)
            with timed(f"scripts/test as {user}"):
                print(root.shell(enter + "scripts/test", user).splitlines()[-1])
        assert "forgotten-notebook" in root.shell(enter + DEMO_UNTIL_READY)


def copy_build_context(target, folder):
    """What .dockerignore lets through: it ignores everything, then lists exceptions."""
    everything, *exceptions = (ROOT / ".dockerignore").read_text().split()
    assert everything == "*"
    clone(folder)
    target.mkdir()
    paths = " ".join(pattern.removeprefix("!") for pattern in exceptions)
    subprocess.run(f"cp --recursive --parents {paths} {target}", shell=True, cwd=folder, check=True)


def test_the_dockerfiles_steps_give_a_root_that_serves_without_privilege(tmp_path):
    text = (ROOT / "docker/Dockerfile").read_text().replace("\\\n", "")
    stages, image = {}, {}
    with contextlib.ExitStack() as stack:
        for instruction, argument in re.findall(r"^([A-Z]+) (.*)", text, re.MULTILINE):
            match instruction, argument.split():
                case "FROM", ["debian:bookworm-slim", "AS", name]:
                    root = stages[name] = stack.enter_context(debian_root())
                    add_micromamba(root, "/usr/local/bin")
                case "FROM", ["debian:bookworm-slim"]:
                    root = stack.enter_context(debian_root())
                case "COPY", [".", target]:
                    copy_build_context(root.path(target), tmp_path / "clone")
                case "COPY", [stage, source, target]:
                    shutil.copytree(stages[stage.removeprefix("--from=")].path(source), root.path(target))
                case "RUN", _:
                    with timed(argument[:40]):
                        root.shell(argument)
                case _:
                    image[instruction] = argument
        assert set(image) == {"USER", "EXPOSE", "ENTRYPOINT", "CMD"}

        port = free_port()
        command = " ".join(json.loads(image["ENTRYPOINT"]) + json.loads(image["CMD"]))
        command = command.replace(f":{image['EXPOSE']}", f"127.0.0.1:{port}")
        user, group = image["USER"].split(":")
        assert int(user) != 0
        with root.running(f"setpriv --reuid {user} --regid {group} --clear-groups {command}") as process:
            wait_until_serving(process, port)
        assert root.shell("command -v cc c++ cmake || true") == ""
