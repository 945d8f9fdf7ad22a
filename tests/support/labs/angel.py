"""Real Angel jobs on the YARN lab. Needs Maven and micromamba.

Angel's processes listen on every interface, so they and YARN must run under ISOLATED.
"""

import contextlib
import os
import socket
import subprocess
from collections.abc import Iterator
from pathlib import Path

from support import CACHE
from support.labs.yarn import YarnLab, hadoop_jars, maven_jars

JOB = Path(__file__).with_name("angel_job")
JAVA_8 = CACHE / "jdk8"
TASKS_PER_WORKER = 2
JAVA_OPTIONS = "-Xmx256m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData"

NAMESPACES = [
    "unshare",
    "--map-root-user",
    "--net",
    "--uts",
    "--pid",
    "--fork",
    "--kill-child",
    "--mount-proc",
]
# A command prefix: only loopback exists, and no process outlives the command. The master gives YARN's web
# proxy its host name, which must therefore lead to loopback.
ISOLATED = [*NAMESPACES, "sh", "-c", 'ip link set lo up && hostname localhost && "$@"', "sh"]


def download() -> Path:
    """Fills the cache, which cannot be done in isolation. Returns the folder of Angel's jars."""
    hadoop_jars()
    if not (JAVA_8 / "bin" / "javac").exists():
        subprocess.run(
            ["micromamba", "create", "-qy", "-p", JAVA_8, "-c", "conda-forge", "openjdk=8"], check=True
        )
    return maven_jars(JOB / "pom.xml", "angel-3.1.0")


@contextlib.contextmanager
def job(yarn: YarnLab, plan: str, iterations: int) -> Iterator[None]:
    """Submits a job with a task for each word of `plan` (see CountingTask.java)."""
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "run this under ISOLATED"
    home = yarn.folder / "angel"
    home.mkdir()
    classpath = f"{yarn.conf}:{home}:{download()}/*"
    subprocess.run([JAVA_8 / "bin" / "javac", "-cp", classpath, "-d", home, *JOB.glob("*.java")], check=True)

    settings: dict[str, object] = {
        "lab.plan": plan,
        "ml.epoch.num": iterations,
        "yarn.application.classpath": classpath,
        "angel.job.name": "counting",
        "angel.staging.dir": home / "staging",
        "angel.save.model.path": f"file://{home}/model",
        "angel.tmp.output.path.prefix": home / "output",
        "angel.log.path": home / "metrics",
        "angel.worker.task.number": TASKS_PER_WORKER,
        "angel.workergroup.number": len(plan.split(",")) // TASKS_PER_WORKER,
    }
    for role in ("am", "ps", "worker"):
        settings[f"angel.{role}.memory.gb"] = 1
        settings[f"angel.{role}.heartbeat.interval.ms"] = 1000
        settings[f"angel.{role}.java.opts"] = f"{JAVA_OPTIONS} -Djava.io.tmpdir={home}"
        # The master needs MAX_APP_ATTEMPTS, which YARN 3 no longer sets.
        settings[f"angel.{role}.env"] = f"JAVA_HOME={JAVA_8},MAX_APP_ATTEMPTS=2"
    arguments = [f"{key}={value}" for key, value in settings.items()]
    command = [f"{JAVA_8}/bin/java", *JAVA_OPTIONS.split(), "-cp", classpath, "CountingJob", *arguments]
    with subprocess.Popen(command, env=os.environ | {"HADOOP_USER_NAME": "user1"}) as client:
        try:
            yield
        finally:
            client.kill()
