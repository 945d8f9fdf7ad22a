"""The status page in a real browser. With SCREENSHOTS set to a folder, pictures of it are saved there."""

import contextlib
import importlib
import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from support import free_port
from support.exporter import Exporter, direct
from support.mock import MockServer, Reply
from support.staged import HOSTILE_NAMES, app_id, hostile, staged

RECORDED = ["host", "hyperqueue", "mesos", "slurm", "yarn", "yunikorn"]
DESKTOP, PHONE = 1360, 375

# The lowest contrast, as WCAG defines it, between any text and what is behind it.
LOWEST_CONTRAST = """() => {
  const canvas = new OffscreenCanvas(1, 1).getContext('2d', {willReadFrequently: true});
  const luminance = (...layers) => {
    for (const colour of layers) { canvas.fillStyle = colour; canvas.fillRect(0, 0, 1, 1); }
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map(byte => byte / 255)
      .map(part => part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = element =>
    element ? [...behind(element.parentElement), getComputedStyle(element).backgroundColor] : [];
  const hasText = element => [...element.childNodes].some(node => node.nodeType === 3 && node.data.trim());
  return Math.min(...[...document.querySelectorAll('body *')].filter(hasText).map(element => {
    const ratio = luminance(getComputedStyle(element).color) / luminance(...behind(element));
    return Math.max(ratio, 1 / ratio);
  }));
}"""


@pytest.fixture(scope="module")
def exporter():
    with contextlib.ExitStack() as stack:
        sources = [stack.enter_context(staged()).source]
        sources.append(stack.enter_context(hostile()).source | {"cluster": "hostile"})
        for name in RECORDED:
            cluster = stack.enter_context(importlib.import_module(f"support.clusters.{name}").recorded())
            sources.append(cluster.source | {"cluster": name})
        gone = {"type": "yarn", "cluster": "gone", "urls": [f"http://127.0.0.1:{free_port()}"]}
        exporter = stack.enter_context(Exporter(*sources, gone, poll_interval="2s", max_age="5m"))

        def all_measured(page):
            measured = page.by("allocation_idle_allocated", "cluster", resource="cpu")
            return len(measured) == len(sources) and measured["prod"] == 38.5

        exporter.wait(all_measured, seconds=90)
        yield exporter


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser):
    """Fails the test if the browser logs anything, as it does when the policy blocks something."""
    complaints = []
    with browser.new_context(viewport={"width": DESKTOP, "height": 800}) as context:
        page = context.new_page()
        page.on("console", lambda message: complaints.append(message.text))
        yield page
    assert not complaints


def column(page, table, title):
    headers = page.locator(f"#{table} th").all_text_contents()
    return page.locator(f"#{table} tbody td:nth-child({headers.index(title) + 1})").all_text_contents()


def follow(page, link):
    with page.expect_navigation():
        link.click()


def choose(page, cluster):
    follow(page, page.locator(".source").filter(has=page.get_by_text(cluster, exact=True)))


def filter_by(page, text):
    page.get_by_label("Filter").fill(text)
    follow(page, page.get_by_role("button", name="Filter"))


def test_it_shows_each_sources_health_age_and_error(exporter, page):
    page.goto(exporter.url)
    expect(page.locator(".source .health")).to_have_text(["● Up"] * (2 + len(RECORDED)) + ["✕ Down"])
    expect(page.locator(".source").first).to_contain_text(" s ago")
    expect(page.locator(".problem.failure")).to_contain_text("gone/yarn is down")
    choose(page, "gone")
    expect(page.locator(".problem.failure")).to_contain_text("Check the host and port")


def test_the_bar_is_drawn_to_scale_and_needs_no_colour(exporter, page):
    page.goto(exporter.url)
    bar = page.locator(".tile .bar").first
    drawn = {
        part: bar.locator(f".{part}").bounding_box()["width"] / bar.bounding_box()["width"] * 192
        for part in ("used", "unmeasured", "idle", "free")
    }
    assert drawn == pytest.approx({"used": 17.5, "unmeasured": 24, "idle": 38.5, "free": 112}, abs=0.2)
    expect(bar.locator(".idle")).to_have_css("fill", 'url("#stripes")')
    expect(bar.locator(".unmeasured")).to_have_css("fill", 'url("#dots")')


def test_a_header_sorts_its_own_table_both_ways(exporter, page):
    page.goto(exporter.url)
    assert column(page, "jobs", "Idle") == ["30", "8", "500m", "n/a"]
    for expected in (["32", "24", "16", "8"], ["8", "16", "24", "32"]):
        follow(page, page.locator("#jobs").get_by_role("link", name="Allocated"))
        assert column(page, "jobs", "Allocated") == expected
        assert column(page, "nodes", "Idle") == ["30.5", "8", "n/a"]


def test_the_filter_keeps_the_resource_and_carries_across_tabs(exporter, page):
    page.goto(exporter.url)
    follow(page, page.locator(".tile", has_text="Memory"))
    filter_by(page, "RESEARCH")
    assert column(page, "jobs", "Idle") == ["96 GiB", "24 GiB"]
    expect(page.locator("#nodes")).to_contain_text("Nothing matches the filter.")
    follow(page, page.get_by_role("link", name="Queues"))
    assert column(page, "queues", "Queue") == ["root.research"]


def test_a_node_leads_to_its_cores_and_gpus(exporter, page):
    page.goto(exporter.url)
    choose(page, "host")
    follow(page, page.locator("#nodes").get_by_role("link", name="n01"))
    expect(page.locator(".cores .held")).to_have_count(14)
    expect(page.locator(".cores .held").first).to_have_attribute("title", "Held by 101")
    expect(page.locator(".cores .held").first).to_have_css("border-top-style", "solid")
    expect(page.locator(".cores .free").first).to_have_css("border-top-style", "dashed")
    assert column(page, "gpus", "Held by") == ["101", "103", ""]
    follow(page, page.get_by_role("link", name="Node", exact=True))
    expect(page.locator("#cores h2")).to_contain_text("Node utilization (16 CPUs)")


def test_a_schedulers_node_borrows_the_grid_of_the_host_source(exporter, page):
    page.goto(exporter.url)
    choose(page, "slurm")
    follow(page, page.locator("#nodes").get_by_role("link", name="n01"))
    expect(page.locator(".node header span")).to_contain_text(["slurm/slurm", "host/host"])
    expect(page.locator(".cores li")).to_have_count(16)


def test_hostile_names_stay_text_even_without_the_policy(exporter, browser):
    with browser.new_context(bypass_csp=True) as context:
        page = context.new_page()
        page.goto(exporter.url + "/?cluster=hostile&source=yarn&by=job")
        names = column(page, "jobs", "Name")
        assert len(names) == len(HOSTILE_NAMES)
        assert {name for name in HOSTILE_NAMES if name.isprintable()} <= set(names)
        assert r"\u202egnp.exe" in names
        links = page.locator("a").evaluate_all("links => links.map(link => link.protocol)")
        assert set(links) == {"http:"}

        for name in HOSTILE_NAMES[:3]:
            page.goto(exporter.url + "/?cluster=hostile&source=yarn&by=node")
            filter_by(page, name)
            expect(page.get_by_label("Filter")).to_have_value(name)
            follow(page, page.locator("#nodes tbody a"))
            expect(page.locator(".node h2")).to_have_text(name)
            expect(page.locator("main :is(script, img, style), [onerror], [onclick]")).to_have_count(0)
            assert page.title() == "cluster_exporter"


def test_a_job_links_to_its_own_page(exporter, page):
    page.goto(exporter.url)
    expect(page.get_by_role("link", name=app_id(1))).to_have_attribute("href", "http://rm.example/proxy/1")


def test_it_works_behind_a_path_prefix_and_fetches_nothing_else(exporter, page):
    def forward(request):
        with direct.open(exporter.url + request.target.removeprefix("/tools/idle")) as reply:
            kept = {name: reply.headers[name] for name in ("Content-Type", "Content-Security-Policy")}
            return Reply(reply.read(), headers=kept)

    requested = []
    page.on("request", lambda request: requested.append(request.url))
    with MockServer({"/tools/idle/": forward}) as proxy:
        home = proxy.url + "/tools/idle/"
        page.goto(home)
        filter_by(page, "n2")
        follow(page, page.get_by_role("link", name="n2"))
        expect(page.locator(".node h2")).to_have_text("n2")
        assert page.get_by_role("link", name="Metrics").evaluate("link => link.href") == home + "metrics"
    assert [url.partition("?")[0] for url in requested] == [home] * 3


@pytest.mark.parametrize("cluster", [*RECORDED, "hostile"])
def test_every_cluster_fits_and_is_legible(exporter, page, cluster):
    def look(view):
        for width, scheme in [(DESKTOP, "light"), (PHONE, "dark")]:
            page.set_viewport_size({"width": width, "height": 800})
            page.emulate_media(color_scheme=scheme)
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            assert page.evaluate(LOWEST_CONTRAST) >= 4.5
            if folder := os.environ.get("SCREENSHOTS"):
                page.screenshot(path=Path(folder) / f"{cluster}-{view}-{width}.png", full_page=True)

    page.goto(exporter.url)
    choose(page, cluster)
    expect(page.locator(".tile strong.idle").first).to_be_visible()
    assert page.locator("#jobs tbody tr").count() > 0
    look("overview")
    follow(page, page.locator("#nodes tbody a").first)
    expect(page.locator(".facts").first).to_contain_text("CPU: ")
    look("node")
