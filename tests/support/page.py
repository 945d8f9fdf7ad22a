"""Reads the Prometheus text format strictly."""

import re
import subprocess
from collections import defaultdict

Labels = dict[str, str]

_SAMPLE = re.compile(r"([a-zA-Z_:][\w:]*)(?:\{(.*)\})? (\S+)")
_LABEL = re.compile(r'(\w+)="((?:[^"\\]|\\[\\"n])*)"(?:,|$)')


def _unescape(value: str) -> str:
    return re.sub(r"\\(.)", lambda match: "\n" if match[1] == "n" else match[1], value)


class Page:
    """A parsed page. Family names may be given without `cluster_`; labels select by equality."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.families: dict[str, list[tuple[Labels, float]]] = defaultdict(list)
        seen = set()
        assert not text or text.endswith("\n")
        for line in text.split("\n")[:-1]:
            if line.startswith("#"):
                continue
            match = _SAMPLE.fullmatch(line)
            assert match, f"not a sample: {line!r}"
            name, written, value = match[1], match[2] or "", match[3]
            assert not _LABEL.sub("", written), f"bad labels: {line!r}"
            labels = {key: _unescape(raw) for key, raw in _LABEL.findall(written)}
            identity = (name, frozenset(labels.items()))
            assert identity not in seen, f"repeated series: {line!r}"
            seen.add(identity)
            self.families[name].append((labels, float(value)))

    def series(self, family: str, /, **labels: str) -> list[tuple[Labels, float]]:
        samples = self.families.get(family) or self.families.get(f"cluster_{family}", [])
        return [each for each in samples if all(each[0].get(key, "") == labels[key] for key in labels)]

    def value(self, family: str, /, **labels: str) -> float | None:
        """The value of the one matching series, or None if there is none."""
        found = self.series(family, **labels)
        assert len(found) <= 1, f"{family} {labels} matches {found}"
        return found[0][1] if found else None

    def labels(self, family: str, /, **labels: str) -> Labels:
        found = self.series(family, **labels)
        assert len(found) == 1, f"{family} {labels} matches {found}"
        return found[0][0]

    def by(self, family: str, label: str, /, **labels: str) -> dict[str, float]:
        """Sums of the matching series, by one label."""
        sums: dict[str, float] = defaultdict(float)
        for found, value in self.series(family, **labels):
            sums[found.get(label, "")] += value
        return dict(sums)

    def total(self, family: str, /, **labels: str) -> float:
        return sum(value for _, value in self.series(family, **labels))

    def lint(self) -> None:
        result = subprocess.run(
            ["promtool", "check", "metrics"], input=self.text.encode(), capture_output=True
        )
        assert result.returncode == 0, result.stderr.decode()
