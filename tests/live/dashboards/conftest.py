from collections.abc import Iterator

import pytest

from live.dashboards.preview import npm
from live.dashboards.world import World, open_world


@pytest.fixture(scope="session")
def packages() -> None:
    npm("ci", "--ignore-scripts", "--no-audit", "--no-fund")


@pytest.fixture(scope="module", params=[2, 1], ids=["two exporters", "one exporter"])
def world(packages: None, request: pytest.FixtureRequest) -> Iterator[World]:
    with open_world(request.param) as opened:
        yield opened
