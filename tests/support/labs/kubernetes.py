"""A real kube-apiserver with etcd, on loopback. There are no nodes and no controllers, so no pod runs."""

import contextlib
import secrets
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

from support import free_port, wait_for
from support.certificates import Authority
from support.conda import conda_program

Kubectl = Callable[..., subprocess.CompletedProcess[str]]


def _start(stack: contextlib.ExitStack, folder: Path, program: Path, flags: dict[str, object]) -> None:
    log = stack.enter_context((folder / f"{program.name}.log").open("w"))
    arguments = [f"--{name}={value}" for name, value in flags.items()]
    process = stack.enter_context(subprocess.Popen([program, *arguments], stdout=log, stderr=log))
    stack.callback(process.kill)


def _start_etcd(stack: contextlib.ExitStack, folder: Path) -> str:
    url = f"http://127.0.0.1:{free_port()}"
    flags: dict[str, object] = {
        "data-dir": folder / "etcd",
        "listen-client-urls": url,
        "advertise-client-urls": url,
        "listen-peer-urls": f"http://127.0.0.1:{free_port()}",
    }
    _start(stack, folder, conda_program("etcd", "etcd"), flags)
    return url


@contextlib.contextmanager
def api_server(folder: Path) -> Iterator[Kubectl]:
    """Yields a function that runs kubectl as the administrator. Logs are left in `folder`."""
    server = conda_program("kube-apiserver", "kubernetes-server=1.34")
    client = conda_program("kubectl", "kubernetes-client=1.34")
    authority = Authority(folder)
    own = authority.issue("apiserver")
    token = secrets.token_hex()
    (folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
    port = free_port()

    def kubectl(*arguments: str | Path, stdin: str = "") -> subprocess.CompletedProcess[str]:
        access = [f"--server=https://127.0.0.1:{port}", f"--certificate-authority={authority.file}"]
        command = [client, *access, f"--token={token}", *arguments]
        # A home of its own keeps it from the user's clusters.
        return subprocess.run(command, input=stdin, env={"HOME": str(folder)}, capture_output=True, text=True)

    with contextlib.ExitStack() as stack:
        flags = {
            "etcd-servers": _start_etcd(stack, folder),
            "bind-address": "127.0.0.1",
            "advertise-address": "127.0.0.1",
            "endpoint-reconciler-type": "none",  # It would refuse a loopback address.
            "secure-port": port,
            "tls-cert-file": own.cert,
            "tls-private-key-file": own.key,
            "token-auth-file": folder / "tokens.csv",
            "authorization-mode": "RBAC",
            "service-cluster-ip-range": "192.0.2.0/24",
            "service-account-issuer": "https://127.0.0.1",
            "service-account-key-file": own.cert,
            "service-account-signing-key-file": own.key,
        }
        _start(stack, folder, server, flags)
        wait_for(lambda: kubectl("get", "--raw=/readyz").returncode == 0, "the API server", 120)
        yield kubectl
