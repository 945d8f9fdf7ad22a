"""Throw-away certificates, made with the openssl program."""

import ssl
import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Certificate:
    cert: Path
    key: Path

    def files(self) -> dict[str, str]:
        return {"cert_file": str(self.cert), "key_file": str(self.key)}


class Authority:
    def __init__(self, folder: Path, name: str = "authority") -> None:
        self._folder = folder
        self._own = self._make(name)
        self.file = str(self._own.cert)

    def _make(self, name: str, *options: str | Path) -> Certificate:
        made = Certificate(self._folder / f"{name}.crt", self._folder / f"{name}.key")
        key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", str(made.key)]
        command = [
            "openssl",
            "req",
            "-x509",
            "-days",
            "1",
            "-subj",
            f"/CN={name}",
            "-out",
            str(made.cert),
            *key,
        ]
        subprocess.run([*command, *options], check=True, capture_output=True)
        return made

    def issue(self, name: str, valid_for: str = "IP:127.0.0.1") -> Certificate:
        extensions = ["-addext", f"subjectAltName={valid_for}", "-addext", "basicConstraints=CA:FALSE"]
        return self._make(name, "-CA", self._own.cert, "-CAkey", self._own.key, *extensions)

    def server_context(self, valid_for: str = "IP:127.0.0.1", ask_client: bool = False) -> ssl.SSLContext:
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=self.file)
        own = self.issue("mock", valid_for)
        context.load_cert_chain(own.cert, own.key)
        context.verify_mode = ssl.CERT_REQUIRED if ask_client else ssl.CERT_NONE
        return context
