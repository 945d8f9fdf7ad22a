"""Makes docs/images/status-page.png, from a synthetic YARN cluster and two recorded ones.

PYTHONPATH=tests python tests/live/status_page/take_picture.py
"""

import shutil

from playwright.sync_api import sync_playwright

from support import ROOT
from support.clusters import hyperqueue, yunikorn
from support.exporter import Exporter
from support.staged import App, staged

APPS = [
    App("feature-build", "ml", "node-03", 48, 6.2, "root.research"),
    App("notebook", "analytics", "node-01", 32, 0.1, "root.adhoc"),
    App("nightly-rollup", "etl", "node-02", 56, 38.4),
    App("click-stream", "ingest", "node-04", 24, 15.7, "root.streaming"),
    App("train-ranker", "ml", "node-01", 24, 22.9, "root.research"),
    App("backfill", "finance", "node-04", 16, None),
]

with (
    staged(APPS, empty_nodes=["node-05"]) as yarn,
    hyperqueue.recorded() as hpc,
    yunikorn.recorded() as kubernetes,
    Exporter(yarn.source, hpc.source, kubernetes.source, poll_interval="2s") as exporter,
    sync_playwright() as playwright,
):
    exporter.wait(lambda page: len(page.by("job_used", "cluster", resource="cpu")) == 3)
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    tab = browser.new_page(viewport={"width": 1280, "height": 800}, device_scale_factor=1.5)
    tab.goto(exporter.url)
    tab.screenshot(path=ROOT / "docs/images/status-page.png", full_page=True)
