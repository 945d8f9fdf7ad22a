"""Scripts the stand-in for NVIDIA's library (tests/fake_nvml)."""

import os

from support import BUILD
from support.clusters.host import GIB, Host, write


class FakeNvml:
    """Gives `host` an NVIDIA driver. The exporter must be started with `env`."""

    def __init__(self, host: Host) -> None:
        self._folder = host.root / "nvml"
        self._count = 0
        self.env = os.environ | {"FAKE_NVML": str(self._folder), "LD_LIBRARY_PATH": str(BUILD / "fake_nvml")}
        write(host.procfs / "driver/nvidia/version", "NVRM version: 580.0")
        self.set_driver(count=0, process_entry_bytes=24)

    def add(self, **values: object) -> str:
        """Adds a GPU, next in PCI order, and returns its UUID."""
        index = self._count
        uuid = f"GPU-{index:08x}-0000-4000-8000-000000000000"
        usual = {"uuid": uuid, "name": "Fake H100", "bus": 0x10 * (index + 1), "minor": index, "load": 0}
        usual |= {"memory_total": 80 * GIB, "memory_used": 0, "milliwatts": 70_500, "celsius": 31}
        self.set(index, **usual | values)
        self._count += 1
        self.set_driver(count=self._count)
        return uuid

    def set(self, index: int, **values: object) -> None:
        """Besides what `add` sets: `error` (an NVML code for every call), `pids`, `activity`, `mig`,
        `keeps_no_samples`, and `mig0/uuid` and so on. `load` may be a cycle of percentages, one a second."""
        for name, value in values.items():
            write(
                self._folder / str(index) / name,
                " ".join(map(str, value)) if isinstance(value, list) else value,
            )

    def set_driver(self, **values: int) -> None:
        """`init_error`, `hung` or `process_entry_bytes`."""
        for name, value in values.items():
            write(self._folder / name, value)
