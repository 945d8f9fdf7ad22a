"""Against a real Angel job on real YARN. Started by test_angel.py."""

from support.exporter import Exporter, direct
from support.labs import angel
from support.labs.yarn import YarnLab
from support.page import Page


def by_task(page: Page, label: str) -> list[str | None]:
    return [page.labels("task_info", task=f"task_{number}").get(label) for number in range(6)]


def has_settled(page: Page) -> bool:
    third_attempt_runs = page.total("task_info", attempt="WorkerAttempt_0_0_2", state="running") == 2
    states = page.by("job_tasks", "state", source="angel")
    return third_attempt_runs and states == {"running": 3, "success": 2, "new": 1}


def test_each_task_shows_its_iteration_of_the_total() -> None:
    with YarnLab(nodes=1) as yarn, angel.job(yarn, "4crash,6,20done,20done,7,load", iterations=20):
        sources = [{"type": kind, "cluster": "lab", "urls": [yarn.url]} for kind in ("angel", "yarn")]
        with Exporter(*sources, poll_interval="2s", timeout="30s", max_age="60s") as exporter:
            page = exporter.wait(has_settled, "a finished and a twice-retried worker", 240)
            page.lint()
            iterations = [page.value("task_iteration", task=f"task_{number}") for number in range(6)]
            assert iterations == [4, 6, 20, 20, 7, 0]
            assert page.value("job_iterations_planned") == 20
            assert page.value("job_progress_ratio", source="angel") == 57 / 120
            assert by_task(page, "state") == ["running", "running", "success", "success", "running", "new"]

            job_id = page.labels("job_info", source="angel", user="user1")["job_id"]
            assert by_task(page, "allocation") == [job_id, job_id, None, None, job_id, job_id]
            task = page.labels("task_info", task="task_0")
            with direct.open(task["log_url"], timeout=60) as logs:
                assert b"stdout" in logs.read()
            join = {"source": "yarn", "node": task["node"], "allocation": job_id}
            exporter.wait(lambda page: page.series("allocation_info", **join), "YARN's side of the join")

            yarn.kill(job_id)
            page = exporter.wait(lambda page: job_id not in page.text, "the killed job to go", 60)
            assert page.value("source_part_up", source="angel", part="tasks") == 1
