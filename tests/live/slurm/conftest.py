from collections.abc import Iterator

import pytest

from support.labs.slurm import Slurm, missing_privilege, running


@pytest.fixture(scope="session")
def slurm_lab() -> Iterator[Slurm]:
    if reason := missing_privilege():
        pytest.skip(reason)
    with running() as lab:
        yield lab


@pytest.fixture
def slurm(slurm_lab: Slurm) -> Iterator[Slurm]:
    """The lab, with no jobs."""
    yield slurm_lab
    slurm_lab.clear()
