"""Runs the real program."""

import contextlib
import gzip
import subprocess
import tempfile
import urllib.request
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import yaml

from support import BUILD, free_port, wait_for
from support.page import Page

PROGRAM = BUILD / "cluster_exporter"
Settings = dict[str, Any]

direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@contextlib.contextmanager
def settings_file(settings: Settings) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "settings.yml"
        path.write_text(yaml.safe_dump(settings))
        yield path


def run(
    *arguments: str, settings: Settings | None = None, **options: Any
) -> subprocess.CompletedProcess[str]:
    with contextlib.ExitStack() as stack:
        if settings is not None:
            arguments += ("--config.file", str(stack.enter_context(settings_file(settings))))
        return subprocess.run([PROGRAM, *arguments], capture_output=True, text=True, timeout=120, **options)


def once(*sources: Settings, up: bool = True, env: dict[str, str] | None = None, **settings: Any) -> Page:
    """The page of `once`, after checking its exit status and that promtool accepts it."""
    result = run("once", settings={"sources": list(sources), **settings}, env=env)
    assert result.returncode == (0 if up else 1), result.stderr
    page = Page(result.stdout)
    page.lint()
    return page


class Exporter:
    """`serve`, polling quickly unless told otherwise. Leaving the `with` block checks for a clean exit."""

    def __init__(
        self,
        *sources: Settings,
        arguments: Sequence[str] = (),
        prefix: Sequence[str] = (),
        env: dict[str, str] | None = None,
        address: str | None = None,
        **settings: Any,
    ) -> None:
        self._folder = tempfile.TemporaryDirectory()
        self.settings_path = Path(self._folder.name) / "settings.yml"
        self._log_path = Path(self._folder.name) / "log"
        self.write_settings(*sources, **settings)
        self.address = address or f"127.0.0.1:{free_port()}"
        self.url = f"http://{self.address}"
        flags = ["--config.file", str(self.settings_path), "--web.listen-address", self.address, *arguments]
        with self._log_path.open("w") as log:
            self.process = subprocess.Popen([*prefix, PROGRAM, *flags], stderr=log, env=env)
        wait_for(lambda: "listening on" in self.log() or self.process.poll() is not None, "the exporter")
        assert self.process.poll() is None, self.log()

    def write_settings(self, *sources: Settings, **settings: Any) -> None:
        quick = {"poll_interval": "300ms", "timeout": "10s", "max_age": "30s", "sources": list(sources)}
        self.settings_path.write_text(yaml.safe_dump(quick | settings))

    def log(self) -> str:
        return self._log_path.read_text()

    def get(self, path: str) -> bytes:
        """The body; raises HTTPError unless the status is 200."""
        request = urllib.request.Request(self.url + path, headers={"Accept-Encoding": "gzip"})
        with direct.open(request, timeout=30) as reply:
            body: bytes = reply.read()
            return gzip.decompress(body) if reply.headers["Content-Encoding"] == "gzip" else body

    def scrape(self, query: str = "") -> Page:
        return Page(self.get("/metrics" + query).decode())

    def wait(self, condition: Callable[[Page], object], what: str = "the page", seconds: float = 30) -> Page:
        """The first page that meets `condition`."""
        try:
            return wait_for(lambda: page if condition(page := self.scrape()) else None, what, seconds)
        except AssertionError as error:
            raise AssertionError(f"{error}\nexporter log:\n{self.log()}") from None

    def stop(self) -> None:
        self.process.terminate()
        try:
            assert self.process.wait(20) == 0, self.log()
        finally:
            self.process.kill()
            self._folder.cleanup()

    def __enter__(self) -> "Exporter":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
