"""Synthetic slurmrestd replies, in the shapes that each API version gives the fields we read."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from support.clusters.slurm import routes
from support.mock import Route

Record = dict[str, Any]
VERSIONS = range(38, 46)
CORES_PER_SOCKET = 4
THREADS = 2


@dataclass
class Api:
    version: int = 44

    def number(self, value: int | None, wrapped_from: int = 39) -> Any:
        if self.version < wrapped_from:
            return value
        return {"set": value is not None, "infinite": False, "number": value or 0}

    def node(
        self,
        name: str,
        state: str = "MIXED",
        load: int | None = 100,
        free_memory: int | None = 500,
        **fields: Any,
    ) -> Record:
        """16 CPUs and 8000 MiB. `state` is written as `MIXED+DRAIN`; None stands for unknown."""
        base, *flags = state.split("+")
        record: Record = {"name": name, "partitions": ["main"], "gres": "", "gres_used": "", "reason": ""}
        record |= {"cpus": 16, "sockets": 2, "cores": CORES_PER_SOCKET, "threads": THREADS}
        record |= {"real_memory": 8000, "alloc_cpus": 0, "alloc_memory": 0}
        if self.version == 38:
            record |= {"state": base.lower(), "state_flags": flags}
            record["cpu_load"] = 0xFFFFFFFE if load is None else load
            record["free_memory"] = -2 if free_memory is None else free_memory
        else:
            record |= {"state": [base, *flags], "effective_cpus": fields.get("cpus", 16)}
            record["cpu_load"] = self.number(load) if self.version == 39 else load or 0
            record["free_mem"] = self.number(free_memory)
        return record | fields

    def job(
        self,
        job_id: int,
        state: str = "RUNNING",
        cores: dict[str, int] | None = None,
        age_seconds: int = 3600,
        **fields: Any,
    ) -> Record:
        """Holds whole cores, and 100 MiB for each, on the nodes in `cores`; with none it asks for 1 CPU."""
        cores = cores or {}
        words = state.split("+")
        record: Record = {"job_id": job_id, "name": "work", "user_name": "daemon", "user_id": 1}
        record |= {"partition": "main", "state_reason": "None" if cores else "Resources", "gres_detail": []}
        record |= {"tres_req_str": "cpu=1,mem=100M,node=1", "array_task_string": ""}
        record["job_state"] = words if self.version >= 40 else words[-1]
        record["job_resources"] = self._resources(cores) if cores else {}
        numbers = {"cpus": THREADS * sum(cores.values()) or 1, "node_count": len(cores) or 1, "tasks": 1}
        numbers |= {"priority": 100, "sockets_per_node": 1, "array_job_id": 0, "array_max_tasks": 0}
        times = {"start_time": int(time.time()) - age_seconds, "suspend_time": 0}
        record |= {key: self.number(fields.pop(key, value)) for key, value in numbers.items()}
        record |= {key: self.number(fields.pop(key, value), 40) for key, value in times.items()}
        return record | fields

    def routes(self, nodes: Sequence[Record], jobs: Sequence[Record] = ()) -> dict[str, Route]:
        older: dict[int, Record] = {38: {"state": "UP"}, 39: {}}
        state = older.get(self.version, {"partition": {"state": ["UP"]}})
        lists = {"nodes": list(nodes), "jobs": list(jobs), "partitions": [{"name": "main"} | state]}
        meta = {"slurm" if self.version >= 40 else "Slurm": {"release": f"with {self.version}"}}
        replies = {name: {name: records, "meta": meta, "errors": []} for name, records in lists.items()}
        return routes(self.version, **replies)

    def _resources(self, cores: dict[str, int]) -> Record:
        if self.version >= 41:
            shares: list[Record] = [
                {"name": node, "cpus": {"count": THREADS * count}, "memory": {"allocated": 100 * count}}
                for node, count in cores.items()
            ]
            return {"nodes": {"list": ",".join(cores), "allocation": shares}}
        shares = [
            {"nodename": node, "sockets": _sockets(count), "memory_allocated": 100 * count}
            for node, count in cores.items()
        ]
        return {"nodes": ",".join(cores), "allocated_nodes": shares}


def _sockets(cores: int) -> Record:
    sockets: Record = {}
    for number in range(cores):
        socket, core = divmod(number, CORES_PER_SOCKET)
        status = "allocated_and_in_use" if number % 2 else "allocated"
        sockets.setdefault(str(socket), {"cores": {}})["cores"][str(core)] = status
    return sockets
