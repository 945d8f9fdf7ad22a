"""Runs dashboards in Chromium, through dashboards/generator/preview."""

import contextlib
import json
import mimetypes
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from playwright.sync_api import Page, sync_playwright

from support import ROOT
from support.mock import MockServer, Reply, Route

DASHBOARDS = ROOT / "dashboards"
GENERATOR = DASHBOARDS / "generator"
NAMES = sorted(path.stem for path in DASHBOARDS.glob("*.json"))
ALL_ROWS = "1000000"  # The value of "All" where a variable limits a table.

Cell = dict[str, str]  # `name` and `text`, and where it has them, `link` and `color`.


def npm(*arguments: str) -> None:
    subprocess.run(["npm", "--silent", *arguments], cwd=GENERATOR, check=True)


def definition(name: str) -> Any:
    return json.loads((DASHBOARDS / f"{name}.json").read_text())


@dataclass
class Shown:
    variables: dict[str, Any]
    panels: dict[str, list[list[Cell]]]  # By title.
    requests: list[str]

    def rows(self, title: str, part: str = "text") -> list[dict[str, str]]:
        return [{cell["name"]: cell.get(part, "") for cell in row} for row in self.panels[title]]

    def column(self, title: str, name: str, part: str = "text") -> list[str]:
        return [row[name] for row in self.rows(title, part)]

    def grid(self, title: str, *columns: str) -> list[list[str]]:
        return [[row[column] for column in columns] for row in self.rows(title)]

    def number(self, title: str) -> str:
        [[cell]] = self.panels[title]
        return cell["text"]


class Preview:
    def __init__(self, page: Page, prometheus: str, scrape_seconds: int) -> None:
        self.page = page
        self._settings = {"prometheus": prometheus, "scrapeSeconds": scrape_seconds}
        self._errors: list[str] = []
        page.on("pageerror", lambda error: self._errors.append(str(error)))

    def show(self, name: str, span: tuple[float, float], **chosen: str | list[str]) -> Shown:
        request = self._settings | {"dashboard": definition(name), "chosen": chosen, "span": span}
        # A table draws only what is inside the window.
        rows = max(panel["gridPos"]["y"] + panel["gridPos"]["h"] for panel in definition(name)["panels"])
        self.page.set_viewport_size({"width": 1840, "height": 38 * rows + 64})
        # Playwright's own serializer is slow on large objects.
        call = "async (request) => JSON.stringify(await preview(JSON.parse(request)))"
        shown = Shown(**json.loads(self.page.evaluate(call, json.dumps(request))))
        assert not self._errors
        return shown

    def drawn(self) -> list[str]:
        """The text on the screen in each panel."""
        return self.page.locator("main > div").all_inner_texts()

    def save_picture(self, path: Path) -> None:
        self.page.screenshot(path=path)


def _files() -> dict[str, Route]:
    """Those under /public are the icons and fonts that a Grafana server would provide."""
    modules = GENERATOR / "node_modules"
    icons, fonts = modules / "@grafana/ui/dist/public", modules / "@fontsource/inter/files"
    files = {
        "/": GENERATOR / "preview/index.html",
        "/main.js": GENERATOR / "build/main.js",
        "/main.css": GENERATOR / "build/main.css",
        "/public/fonts/inter/Inter-Regular.woff2": fonts / "inter-latin-400-normal.woff2",
        "/public/fonts/inter/Inter-Medium.woff2": fonts / "inter-latin-500-normal.woff2",
    } | {f"/public/build/{icon.relative_to(icons)}": icon for icon in icons.rglob("*.svg")}
    return {
        address: Reply(path.read_bytes(), headers={"Content-Type": mimetypes.guess_type(path)[0] or ""})
        for address, path in files.items()
    }


@contextlib.contextmanager
def open_preview(prometheus: str, scrape_seconds: int) -> Iterator[Preview]:
    npm("run", "preview")
    with MockServer(_files()) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(locale="en-US")
        preview = Preview(page, prometheus, scrape_seconds)
        page.goto(server.url)
        yield preview
