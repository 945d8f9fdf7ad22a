"""Runs the host source and steps through its polls."""

import json
from typing import Any

from support.exporter import Exporter
from support.page import Page

STAMP = "source_last_success_timestamp_seconds"


class HostExporter(Exporter):
    """Polls ten times a second, unless told otherwise."""

    def __init__(self, source: dict[str, Any], **options: Any) -> None:
        options.setdefault("poll_interval", "100ms")
        super().__init__(source, **options)

    def __enter__(self) -> "HostExporter":
        return self

    def next_page(self) -> Page:
        stamp = self.wait(lambda page: page.value(STAMP), "a poll").value(STAMP)
        return self.wait(lambda page: page.value(STAMP) != stamp, "the next poll")

    def settled(self) -> Page:
        """A page whose whole window lies after this call."""
        self.next_page()  # May have been under way already.
        self.next_page()
        return self.next_page()

    def feed(self) -> dict[str, Any]:
        document: dict[str, Any] = json.loads(self.get("/usage"))
        return document

    def workloads(self) -> dict[str, dict[str, Any]]:
        """The entries of /usage, by `allocation` or `allocation/part`."""
        return {f"{each['allocation']}/{each['part']}".rstrip("/"): each for each in self.feed()["workloads"]}


def settled_page(source: dict[str, Any], **options: Any) -> Page:
    with HostExporter(source, **options) as exporter:
        page = exporter.settled()
    page.lint()
    return page
