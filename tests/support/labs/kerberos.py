"""A real MIT Kerberos KDC on loopback."""

import os
import socket
import subprocess
import tempfile
from pathlib import Path

from support import free_port, wait_for

REALM = "LAB.TEST"

_SETTINGS = """
[libdefaults]
default_realm = {realm}
rdns = false
dns_canonicalize_hostname = false
dns_lookup_kdc = false
dns_lookup_realm = false
qualify_shortname = ""
clockskew = 2
[realms]
{realm} = {{
  kdc = 127.0.0.1:{port}
  kdc_listen = 127.0.0.1:{port}
  kdc_tcp_listen = 127.0.0.1:{port}
  database_name = {folder}/principals
  key_stash_file = {folder}/stash
}}
"""


class Kdc:
    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory()
        self.folder = Path(self._folder.name)
        self.settings = self.folder / "krb5.conf"
        port = free_port()
        self.settings.write_text(_SETTINGS.format(realm=REALM, port=port, folder=self.folder))
        self.environment = os.environ | {
            "KRB5_CONFIG": str(self.settings),
            "KRB5_KDC_PROFILE": str(self.settings),
            "KRB5CCNAME": f"{self.folder}/no-tickets",
            "PATH": os.environ["PATH"] + ":/usr/sbin",
        }
        self.run("kdb5_util", "create", "-s", "-P", "throw-away")
        self._process = subprocess.Popen(["krb5kdc", "-n"], env=self.environment)
        wait_for(lambda: socket.create_connection(("127.0.0.1", port)).close() is None, "the KDC")  # type: ignore[func-returns-value]

    def run(self, *command: str) -> None:
        subprocess.run(command, env=self.environment, check=True, capture_output=True)

    def keytab(self, name: str, principal: str, lifetime: str = "1h") -> Path:
        """Makes the principal, and adds its key to the keytab of this name."""
        path = self.folder / f"{name}.keytab"
        self.run("kadmin.local", "addprinc", "-randkey", "-maxlife", lifetime, principal)
        self.run("kadmin.local", "ktadd", "-k", str(path), principal)
        return path

    def __enter__(self) -> "Kdc":
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.wait()
        self._folder.cleanup()
