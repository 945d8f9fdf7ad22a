"""Gives Prometheus an hour of history in a minute or two, by remote write."""

import itertools
import random
import struct
import urllib.request
from collections.abc import Iterator, Sequence

from support.exporter import direct
from support.page import Labels, Page

RECEIVE_HISTORY = "--web.enable-remote-write-receiver"
SERIES_PER_REQUEST = 2000
HEADERS = {"Content-Type": "application/x-protobuf", "Content-Encoding": "snappy"}


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _field(number: int, body: bytes) -> bytes:
    return bytes([number << 3 | 2]) + _varint(len(body)) + body


def _snappy(data: bytes) -> bytes:
    """One uncompressed literal."""
    return _varint(len(data)) + b"\xfc" + struct.pack("<I", len(data) - 1) + data


def _labels(labels: Labels) -> bytes:
    pairs = sorted(labels.items())
    return b"".join(_field(1, _field(1, name.encode()) + _field(2, text.encode())) for name, text in pairs)


def _series(page: Page, target: Labels, times: Sequence[int]) -> Iterator[bytes]:
    # Each sample is field 2 of its series, 16 bytes long: a double, then a time in milliseconds.
    endings = [b"\x10" + _varint(seconds * 1000) for seconds in times]
    sample = struct.Struct("<3sd7s").pack
    noise = [random.uniform(0.98, 1.02) for _ in times]
    for family, series in page.families.items():
        # Prometheus reads constant values faster, so measurements must not be constant.
        measured = family.endswith(("_used", "_idle_allocated", "_utilization_ratio"))
        factors = noise if measured else [1.0] * len(times)
        for labels, value in series:
            samples = [
                sample(b"\x12\x10\x09", value * f, end) for f, end in zip(factors, endings, strict=True)
            ]
            yield _field(1, _labels(labels | target | {"__name__": family}) + b"".join(samples))


def write_history(prometheus: str, page: Page, target: Labels, times: Sequence[int]) -> None:
    """Stores the page as if it had been scraped from `target` at each of `times`."""
    series = _series(page, target, times)
    while batch := list(itertools.islice(series, SERIES_PER_REQUEST)):
        body = _snappy(b"".join(batch))
        direct.open(urllib.request.Request(f"{prometheus}/api/v1/write", body, HEADERS)).close()
