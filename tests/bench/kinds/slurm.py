"""slurmrestd with the shapes of v0.0.41 to v0.0.44, synthetic and unindented. A queue is a partition."""

import contextlib
import functools
import re
from collections.abc import Iterator

from bench import totals
from bench.kinds import Served
from bench.model import (
    MIB_PER_CPU,
    NODE_CPUS,
    NODE_MIB,
    NOW,
    Cluster,
    Job,
    Node,
    Sum,
    Task,
    add_up,
    asked_by,
    capacity_of,
    generate,
    group,
)
from bench.replies import Json, Reply
from bench.server import MASTER, Answer, Server
from bench.shapes import Shape

RELEASE = "25.11.0"
SOCKETS = 2
CORES = NODE_CPUS // SOCKETS
STATES = {"running": "RUNNING", "pending": "PENDING", "finished": "COMPLETED"}
UNSET = {"set": False, "infinite": False, "number": 0}


def wrap(number: float) -> Json:
    return {"set": True, "infinite": False, "number": number}


def fields(value: object, names: str) -> Json:
    return dict.fromkeys(names.split(), value)


# The fields that keep their defaults, which make up half of a real record.
PLAIN_NODE = {
    **fields(
        "",
        """burstbuffer_network_address cluster_name comment extra gpu_spec instance_id instance_type mcs_label
        owner reason reason_set_by_user reservation specialized_cpus topology""",
    ),
    **fields(0, "cpu_binding res_cores_per_gpu specialized_cores specialized_memory temporary_disk"),
    **fields(1, "boards threads weight"),
    **fields([], "active_features cert_flags features"),
    **fields({}, "external_sensors power"),
    **fields(wrap(0), "reason_changed_at resume_after tls_cert_last_renewal"),
    **fields(wrap(NOW - 900_000), "boot_time last_busy slurmd_start_time"),
    "energy": fields(0, "average_watts base_consumed_energy consumed_energy previous_consumed_energy")
    | {"current_watts": wrap(0), "last_collected": 0},
    "architecture": "x86_64",
    "gres_drained": "N/A",
    "next_state_after_reboot": ["INVALID"],
    "operating_system": "Linux 6.1.0-25-amd64 #1 SMP PREEMPT_DYNAMIC Debian 6.1.106-3 (2024-08-26)",
    "port": 6818,
    "tres_weighted": 0.0,
    "version": RELEASE,
}
PLAIN_JOB = {
    **fields(
        "",
        """admin_comment array_task_string batch_features burst_buffer burst_buffer_state cluster_features
        command comment container container_id cpus_per_tres cron dependency excluded_nodes extra failed_node
        features federation_origin federation_siblings_active federation_siblings_viable het_job_id_set
        licenses licenses_allocated mcs_label memory_per_tres network prefer required_nodes resv_name
        scheduled_nodes selinux_context standard_error state_description stderr_expanded system_comment
        tres_bind tres_freq tres_per_node tres_per_socket tres_per_task wckey""",
    ),
    **fields(
        0,
        """association_id core_spec maximum_switch_wait_time nice required_switches restart_cnt segment_size
        sockets_per_board thread_spec""",
    ),
    **fields(
        UNSET,
        """array_task_id cores_per_socket cpu_frequency_governor cpu_frequency_maximum cpu_frequency_minimum
        memory_per_node sockets_per_node tasks_per_core tasks_per_socket threads_per_core""",
    ),
    **fields(
        wrap(0),
        """array_job_id array_max_tasks deadline delay_boot het_job_id het_job_offset max_cpus max_nodes
        minimum_tmp_disk_per_node pre_sus_time preempt_time preemptable_time resize_time suspend_time
        tasks_per_board tasks_per_node tasks_per_tres time_minimum""",
    ),
    **fields(wrap(1), "cpus_per_task minimum_cpus_per_node priority"),
    **fields([], "job_size_str mail_type priority_by_partition shared"),
    **fields(False, "contiguous hold reboot"),
    **fields(True, "batch_flag requeue"),
    **fields("/dev/null", "standard_input stdin_expanded"),
    **fields(
        {"status": ["SUCCESS"], "return_code": wrap(0), "signal": {"id": UNSET, "name": ""}},
        "derived_exit_code exit_code",
    ),
    "allocating_node": "login",
    "cluster": "bench",
    "flags": ["ACCRUE_COUNT_CLEARED", "JOB_WAS_RUNNING", "USING_DEFAULT_QOS", "USING_DEFAULT_WCKEY"],
    "group_id": 100,
    "group_name": "users",
    "memory_per_cpu": wrap(MIB_PER_CPU),
    "power": {"flags": []},
    "profile": ["NOT_SET"],
    "qos": "normal",
    "standard_output": "slurm-%j.out",
    "time_limit": wrap(2880),
}


def tres(total: Sum, nodes: int) -> str:
    return f"cpu={total.cpus},mem={total.mib // 1024}G,node={nodes},billing={total.cpus}"


def gres(tasks: list[Task]) -> str:
    indices = [str(gpu) for task in tasks for gpu in task.gpus]
    return f"gpu:h100:{len(indices)}(IDX:{','.join(indices) or 'N/A'})"


def node_record(node: Node, partitions: list[str]) -> Json:
    held = add_up(node.tasks)
    return PLAIN_NODE | {
        **fields(node.address, "name address hostname"),
        "state": [{0: "IDLE", NODE_CPUS: "ALLOCATED"}.get(held.cpus, "MIXED")],
        "partitions": partitions,
        "sockets": SOCKETS,
        "cores": CORES,
        "cpus": NODE_CPUS,
        "effective_cpus": NODE_CPUS,
        "real_memory": NODE_MIB,
        "alloc_cpus": held.cpus,
        "alloc_idle_cpus": NODE_CPUS - held.cpus,
        "alloc_memory": held.mib,
        "cpu_load": round(held.cpus_used * 100),
        "free_mem": wrap(NODE_MIB - held.mib_used),
        "gres": f"gpu:h100:{node.gpus}" if node.gpus else "",
        "gres_used": gres(node.tasks) if node.gpus else "",
        "tres": f"cpu={NODE_CPUS},mem={NODE_MIB // 1024}G,billing={NODE_CPUS}",
        "tres_used": f"cpu={held.cpus},mem={held.mib // 1024}G" if held.cpus else "",
    }


@functools.cache
def sockets(held: frozenset[int]) -> list[Json]:
    """Every core of the node is listed, held or not."""
    cores = [
        {"index": core % CORES, "status": ["ALLOCATED" if core in held else "UNALLOCATED"]}
        for core in range(NODE_CPUS)
    ]
    return [{"index": index, "cores": cores[index * CORES : (index + 1) * CORES]} for index in range(SOCKETS)]


def allocation_record(index: int, node: Node, tasks: list[Task]) -> Json:
    held = add_up(tasks)
    return {
        "index": index,
        "name": node.address,
        "cpus": {"count": held.cpus, "used": 0},
        "memory": {"used": 0, "allocated": held.mib},
        "sockets": sockets(frozenset(core for task in tasks for core in task.cores)),
    }


def job_record(job: Job) -> Json:
    by_node = group(sorted(job.tasks, key=lambda task: task.node.index), lambda task: task.node)
    size, count = add_up(job.tasks) if job.tasks else asked_by([job]), len(by_node) or 1
    number, names = 100_000 + job.index, ",".join(node.address for node in by_node)
    gpus = [gres(tasks) if node.gpus else "" for node, tasks in by_node.items()]
    layout = {
        "count": count,
        "select_type": ["ONE_ROW"],
        "list": names,
        "whole": False,
        "allocation": [allocation_record(index, *entry) for index, entry in enumerate(by_node.items())],
    }
    resources = {"select_type": ["CORE"], "nodes": layout, "cpus": size.cpus, "threads_per_core": UNSET}
    return PLAIN_JOB | {
        "job_id": number,
        "step_id": {"sluid": f"s{number:013}", "job_id": wrap(number), "step_het_component": UNSET},
        "name": job.name,
        **fields(job.queue, "account partition"),
        **fields(job.user, "user_name mail_user"),
        "user_id": 10_000 + int(job.user[4:7]),
        "current_working_directory": f"/home/{job.user}",
        "stdout_expanded": f"/home/{job.user}/slurm-{number}.out",
        "submit_line": f"sbatch --partition {job.queue} --job-name {job.name} run.sh",
        "job_state": [STATES[job.state]],
        "state_reason": "None" if by_node else "Resources",
        **fields(wrap(job.start - 60), "submit_time accrue_time eligible_time last_sched_evaluation"),
        "start_time": wrap(job.start if by_node else 0),
        "end_time": wrap(NOW if job.state == "finished" else 0),
        "batch_host": names.partition(",")[0],
        "nodes": names,
        "node_count": wrap(count),
        **fields(wrap(size.cpus), "cpus tasks billable_tres"),
        "job_resources": resources if by_node else {},
        "gres_detail": gpus if size.gpus else [],
        "tres_per_job": f"gres/gpu:{size.gpus}" if size.gpus else "",
        "tres_req_str": tres(size, count),
        "tres_alloc_str": tres(size, count) if by_node else "",
    }


def partition_record(name: str, nodes: list[Node]) -> Json:
    whole = capacity_of(nodes)
    limits = "cpus_per_node cpus_per_socket partition_memory_per_cpu partition_memory_per_node nodes time"
    return {
        "name": name,
        "nodes": {"configured": ",".join(node.address for node in nodes), "total": len(nodes)},
        "cpus": {"task_binding": 0, "total": whole.cpus},
        "tres": {"billing_weights": "", "configured": tres(whole, len(nodes))},
        **fields({"allowed": "", "deny": ""}, "accounts groups qos"),
        "defaults": fields(UNSET, "partition_memory_per_cpu partition_memory_per_node time"),
        "maximums": fields(UNSET, limits),
        "priority": {"job_factor": 1, "tier": 1},
        "timeouts": fields(UNSET, "resume suspend"),
        "partition": {"state": ["UP"]},
    }


def site(cluster: Cluster) -> Answer:
    def partition_of(node: Node) -> str:
        """Nodes are dealt out evenly, whatever runs on them."""
        return cluster.queues[node.index % len(cluster.queues)]

    members = group(cluster.nodes, partition_of)
    documents: dict[str, Json] = {
        "ping": {"pings": [{"hostname": MASTER, "pinged": "UP", "responding": True, "mode": "primary"}]},
        "nodes": {"nodes": [node_record(node, [partition_of(node)]) for node in cluster.nodes]},
        "jobs": {"jobs": [job_record(job) for job in cluster.jobs]},
        "partitions": {
            "partitions": [partition_record(name, members.get(name, [])) for name in cluster.queues]
        },
        # Only other exporters ask for these two.
        "diag": {"statistics": {}},
        "shares": {"shares": {"shares": []}},
    }
    envelope = {"meta": {"slurm": {"release": RELEASE, "cluster": "bench"}}, "errors": [], "warnings": []}
    pages = {name: Reply(document | envelope, compressible=False) for name, document in documents.items()}

    def answer(_address: str, target: str) -> Reply | None:
        match = re.match(r"/+slurm/v0\.0\.4[1-4]/(\w+)/?(\?|$)", target)
        return pages.get(match[1]) if match else None

    return answer


def expected(cluster: Cluster) -> list[totals.Total]:
    """Every job is an hour old, so the load average counts."""
    tasks = cluster.live_tasks()
    held = add_up(tasks)
    return [
        *totals.of_any_scheduler(cluster),
        *totals.of_queues(cluster),
        totals.Total("scheduler_idle_allocated", held.cpus - held.cpus_used, {"resource": "cpu"}),
        totals.Total("allocation_info", len({(task.job, task.node) for task in tasks}), capped="allocation"),
    ]


@contextlib.contextmanager
def serve(shape: Shape) -> Iterator[Served]:
    cluster, server = generate(shape, tasks_per_job=1), Server()
    with server.answering(site(cluster)):
        yield Served({"type": "slurm", "urls": [server.url]}, expected(cluster))
