"""The packages in dist/, in roots that have nothing else. Run scripts/package first."""

import re
import shutil
import subprocess
import tarfile

import pytest

from by_hand.debian_root import Root, booted, debian_root
from by_hand.install_page import commands
from support import ROOT, free_port, wait_for
from support.certificates import Authority
from support.clusters import yarn
from support.exporter import direct
from support.mock import MockServer
from support.page import Page

SETTINGS = "/etc/cluster_exporter/cluster_exporter.yml"
GLIBC = re.compile(r"(ld-linux.*|linux-vdso|lib(c|m|dl|rt|pthread|resolv))\.so")


def only(pattern):
    (path,) = (ROOT / "dist").glob(pattern)
    return path


@pytest.fixture
def root():
    with debian_root() as root:
        yield root


def unpack_tarball(folder):
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run(["tar", "-xzf", only("*.tar.gz"), "-C", folder, "--strip-components=1"], check=True)


def install_deb(root):
    shutil.copy(only("*.deb"), root.path("/root"))
    root.shell("apt-get update\n" + commands("Debian package"))


def assert_serves(root, command, user):
    address = f"127.0.0.1:{free_port()}"
    with root.running(f"{command} --web.listen-address {address}", user):

        def cores():
            return Page(direct.open(f"http://{address}/metrics").read().decode()).series(
                "core_utilization_ratio"
            )

        wait_for(cores, "the host's cores", 60)


def assert_trusts_the_machines_authorities(root, program, trust, folder):
    authority = Authority(folder)
    with (
        yarn.recorded("3.4.2-busy") as cluster,
        MockServer(cluster.server.routes, tls=authority.server_context()) as tls,
    ):
        before = root.run(program, "once", f"--source=yarn={tls.url}")
        assert before.returncode == 1 and "the certificate is not trusted" in before.stderr, before.stderr
        trust(authority.file)
        after = root.run(program, "once", f"--source=yarn={tls.url}")
    assert after.returncode == 0, after.stderr
    assert Page(after.stdout).value("scheduler_capacity", resource="cpu") > 0


def test_the_deb_installs_serves_keeps_edited_settings_and_purges(root):
    install_deb(root)
    assert root.shell("command -v cc c++ make cmake || true") == ""
    assert root.path("/etc/systemd/system/multi-user.target.wants/cluster_exporter.service").is_symlink()
    assert_serves(root, f"setpriv --reuid cluster_exporter cluster_exporter --config.file {SETTINGS}", "root")

    edited = "sources: [{type: host, cluster: edited}]\n"
    root.write(SETTINGS, edited)
    root.shell("""
        dpkg-deb --raw-extract cluster-exporter_*.deb newer
        sed -i 's/^Version: .*/Version: 99/' newer/DEBIAN/control
        dpkg-deb --build newer newer.deb
        apt-get install --yes ./newer.deb""")
    assert root.shell("dpkg-query --show --showformat '${Version}' cluster-exporter") == "99"
    assert root.path(SETTINGS).read_text() == edited

    root.shell("apt-get purge --yes cluster-exporter")
    assert root.shell("find /etc /usr /var/lib/systemd -name '*cluster?exporter*'") == ""


def test_the_tarball_runs_from_any_folder_on_its_own_libraries(root, tmp_path):
    root.install("ca-certificates")
    assert root.shell("ldconfig -p | grep -E 'curl|yaml|spdlog|simdjson|prometheus|xml2|isal' || true") == ""
    unpack_tarball(root.path("/srv/some where"))
    program = "/srv/some where/bin/cluster_exporter"
    loaded = root.shell(f"ldd '{program}'").splitlines()
    assert [line for line in loaded if "/srv/some where/" not in line and not GLIBC.search(line)] == []
    root.shell("useradd --create-home operator --gid users")
    assert_serves(root, f"'{program}'", "operator")

    def trust(certificate):
        shutil.copy(certificate, root.path("/usr/local/share/ca-certificates"))
        root.shell("update-ca-certificates")

    assert_trusts_the_machines_authorities(root, program, trust, tmp_path)


def service_page(system):
    return Page(system.shell("curl --silent --fail http://127.0.0.1:10140/metrics"))


@pytest.mark.parametrize("package", ["Debian package", "Tarball"])
def test_the_service_serves_reloads_and_with_the_drop_in_sees_other_users_tasks(root, package):
    root.install("curl")
    for pattern in ("*.deb", "*.tar.gz"):
        shutil.copy(only(pattern), root.path("/root"))
    # A booted root has no network, so whatever the .deb needs is fetched first.
    root.shell("apt-get install --yes --download-only ./*.deb")
    with booted(root) as system:
        system.shell(commands(package))
        wait_for(lambda: service_page(system).value("source_up", cluster="local") == 1, "the service")

        system.write(SETTINGS, "{poll_interval: 1s, sources: [{type: host, cluster: edited}]}")
        task = "HQ_JOB_ID=7 HQ_TASK_ID=0 HQ_CPUS=0 sleep 600"
        system.shell(f"systemd-run --uid=nobody env {task}\n" + commands("The service"))
        wait_for(lambda: service_page(system).value("source_up", cluster="edited") == 1, "the reload")
        assert not service_page(system).series("allocation_info", job_id="7")

        share = "/opt/cluster_exporter/share" if package == "Tarball" else "/usr/share"
        system.shell(commands("On a worker").replace("/usr/share", share))
        idle = {"job_id": "7", "resource": "cpu"}
        wait_for(lambda: service_page(system).value("allocation_idle_allocated", **idle) == 1, "the task")


def test_a_server_that_the_scripts_install_is_not_left_running(root):
    root.install("--download-only", "prometheus")
    shutil.copytree(ROOT / "scripts", root.path("/root/scripts"))
    with booted(root) as system:
        system.shell("source scripts/common.sh; echo prometheus > wanted; install_packages wanted")
        state = system.shell(
            "systemctl show --value --property=LoadState,ActiveState,UnitFileState prometheus"
        )
    assert state.split() == ["loaded", "inactive", "disabled"]


def test_the_tarball_runs_on_glibc_2_28_with_enterprise_linuxs_authorities(tmp_path):
    root = Root(tmp_path / "root")
    (libraries,) = ROOT.glob("build-tarball/tools/*/sysroot/lib64")
    for library in libraries.iterdir():
        if GLIBC.match(library.name) and library.is_file():
            root.write(f"/lib64/{library.name}", library.read_bytes(), 0o755)
    assert "version 2.28" in root.run("/lib64/libc.so.6").stdout
    unpack_tarball(root.path("/srv"))

    def trust(certificate):
        shutil.copy(certificate, bundle)

    bundle = root.path("/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem")
    bundle.parent.mkdir(parents=True)
    trust(Authority(tmp_path, "unrelated").file)
    assert_trusts_the_machines_authorities(root, "/srv/bin/cluster_exporter", trust, tmp_path)


def test_the_tarball_needs_no_newer_glibc_and_names_no_folder_of_the_build(tmp_path):
    unpack_tarball(tmp_path)
    binaries = [tmp_path / "bin/cluster_exporter", *tmp_path.glob("lib/*.so*")]
    symbols = subprocess.check_output(["objdump", "--dynamic-syms", *binaries], text=True)
    newest = max(int(minor) for minor in re.findall(r"GLIBC_2\.(\d+)", symbols))
    print(f"newest symbol: GLIBC_2.{newest}")
    assert newest <= 28
    assert [path.name for path in binaries if b"build-tarball" in path.read_bytes()] == []


def test_the_tarball_has_its_libraries_licences_and_belongs_to_root():
    with tarfile.open(only("*.tar.gz")) as archive:
        members = archive.getmembers()
    assert {(member.uid, member.mode & 0o022) for member in members} == {(0, 0)}
    texts = [each.name for each in members if each.isfile() and not each.name.endswith("SPDX")]
    for library in ("libcurl", "openssl", "krb5", "simdjson", "libstdcxx", "cli11", "cpp-httplib"):
        assert any(f"/licenses/{library}-" in name for name in texts), library
