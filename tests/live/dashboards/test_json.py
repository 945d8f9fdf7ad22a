"""The committed JSON: up to date, and within what any Grafana can import."""

import json
import re

import pytest
import yaml

from live.dashboards.preview import DASHBOARDS, NAMES, definition, npm
from support import ROOT


def test_the_json_is_what_the_generator_writes(packages, tmp_path):
    npm("run", "generate", "--", str(tmp_path))
    written = {path.name: path.read_text() for path in tmp_path.iterdir()}
    committed = {path.name: path.read_text() for path in DASHBOARDS.glob("*.json")}
    stale = [name for name in written | committed if written.get(name) != committed.get(name)]
    assert not stale, "run `npm run generate` in dashboards/generator"


@pytest.mark.parametrize("name", NAMES)
def test_a_dashboard_needs_only_core_panels_and_a_data_source(name):
    dashboard = definition(name)
    variables = [variable["name"] for variable in dashboard["templating"]["list"]]
    assert variables[:3] == ["datasource", "cluster", "source"]
    for panel in dashboard["panels"]:
        assert panel["type"] in ("stat", "table", "timeseries")
        assert panel["datasource"]["uid"] == "${datasource}"
        assert panel["description"] and panel["fieldConfig"]["defaults"]["noValue"]


def test_links_lead_to_dashboards_and_variables_that_exist():
    dashboards = [definition(name) for name in NAMES]
    variables = {
        each["uid"]: {variable["name"] for variable in each["templating"]["list"]} for each in dashboards
    }
    links = re.findall(r'"/d/([\w-]+)\?([^"]*)"', json.dumps(dashboards))
    assert links and len(variables) == len(NAMES)
    for uid, query in links:
        assert set(re.findall(r"var-(\w+)=", query)) <= variables[uid]


def test_queries_and_rules_name_only_documented_families():
    documented = set(re.findall(r"cluster_\w+", (ROOT / "docs" / "metrics.md").read_text()))
    groups = yaml.safe_load((ROOT / "config" / "rules.yml").read_text())["groups"]
    queries = [rule for group in groups for rule in group["rules"]]
    queries += [
        target for name in NAMES for panel in definition(name)["panels"] for target in panel["targets"]
    ]
    text = " ".join(query["expr"] for query in queries)
    named = set(re.findall(r'(?<![\w:"|])cluster_\w+', text))
    for families in re.findall(r'"cluster_\(([\w|]+)\)"', text):
        named |= {f"cluster_{family}" for family in families.split("|")}
    assert named and named <= documented
