"""The shipped rules, judged by promtool."""

import random
import re
import subprocess

import pytest
import yaml

from support import ROOT

RULES_FILE = ROOT / "config" / "rules.yml"
CASE_FILES = sorted((ROOT / "tests" / "rules").glob("*.yml"))
RULES = [rule for group in yaml.safe_load(RULES_FILE.read_text())["groups"] for rule in group["rules"]]
ALERTS = {rule["alert"]: rule for rule in RULES if "alert" in rule}


def promtool(*arguments):
    result = subprocess.run(["promtool", *arguments], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_promtool_accepts_the_rules():
    promtool("check", "rules", "--lint-fatal", RULES_FILE)


@pytest.mark.parametrize("path", CASE_FILES, ids=lambda path: path.stem)
def test_cases(path):
    promtool("test", "rules", path)


def test_a_hundred_of_many_equally_idle_jobs_fire_although_their_order_keeps_changing(tmp_path):
    noise, series = random.Random(1), []
    for job in range(300):
        labels = f'{{cluster="c", source="slurm", job_id="{job}", resource="cpu"}}'
        idle = " ".join(f"{noise.uniform(14, 16):.3f}" for _ in range(32))
        series.append({"series": f"cluster_job_allocated{labels}", "values": "16x32"})
        series.append({"series": f"cluster_job_idle_allocated{labels}", "values": idle})
    firing = 'count(ALERTS{alertname="ClusterJobIdleAllocatedCpus", alertstate="firing"})'
    check = {"expr": firing, "eval_time": "30m", "exp_samples": [{"labels": "{}", "value": 100}]}
    case = {"interval": "1m", "input_series": series, "promql_expr_test": [check]}
    path = tmp_path / "case.yml"
    path.write_text(yaml.safe_dump({"rule_files": [str(RULES_FILE)], "tests": [case]}))
    promtool("test", "rules", path)


def test_every_alert_has_a_case_in_which_it_fires():
    cases = [case for path in CASE_FILES for case in yaml.safe_load(path.read_text())["tests"]]
    checks = [check for case in cases for check in case.get("alert_rule_test", [])]
    assert {check["alertname"] for check in checks if check["exp_alerts"]} == set(ALERTS)


def test_every_threshold_is_defined_and_used():
    defined = {rule["record"] for rule in RULES if rule.get("record", "").startswith("threshold:")}
    assert {name for rule in RULES for name in re.findall(r"threshold:[\w:]+", rule["expr"])} == defined


def test_every_alert_has_a_severity_and_a_section_in_the_runbook():
    sections = re.findall(r"^## (Cluster\w+)$", (ROOT / "docs" / "runbook.md").read_text(), re.MULTILINE)
    assert sections == list(ALERTS)
    for name, alert in ALERTS.items():
        assert alert["labels"]["severity"] in ("critical", "warning", "info")
        assert alert["annotations"]["runbook"] == f"docs/runbook.md#{name.lower()}"
