"""One module per kind of cluster, each with `serve(shape)`: a context manager that yields a `Served`."""

import importlib
import pkgutil
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from bench.shapes import Shape
from bench.totals import Total

KINDS = sorted(module.name for module in pkgutil.iter_modules(__path__))


@dataclass
class Served:
    source: dict[str, Any]  # An entry for `sources`, without `cluster`.
    totals: list[Total]
    rounds: str = ""  # The source's section that asks every node, if it has one switched on.
    visits: Callable[[], int] | None = None  # How many times those nodes have been asked, in all.


def serve(kind: str, shape: Shape) -> AbstractContextManager[Served]:
    served: AbstractContextManager[Served] = importlib.import_module(f"{__name__}.{kind}").serve(shape)
    return served
