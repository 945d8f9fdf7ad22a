"""What `cmake --install` and the .deb hold, made from the build that is there."""

import re
import shutil
import subprocess

import pytest

from support import BUILD, ROOT
from support.exporter import run

UNIT = "cluster_exporter.service"


def output(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def files_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    output("cmake", "--install", BUILD, "--prefix", folder)
    return folder


@pytest.fixture(scope="module")
def unpacked_deb(tmp_path_factory):
    folder = tmp_path_factory.mktemp("deb")
    output(ROOT / "packaging/deb/make", folder, BUILD)
    (package,) = folder.glob("cluster-exporter_*.deb")
    output("dpkg-deb", "--raw-extract", package, folder / "root")
    return folder / "root"


def test_the_prefix_has_the_program_and_the_repositorys_own_rules_and_dashboards(prefix):
    assert output(prefix / "bin/cluster_exporter", "--version") == run("--version").stdout
    sources = {f"dashboards/{path.name}": path for path in ROOT.glob("dashboards/*.json")}
    assert sources
    for name in ("cluster_exporter.yml", "prometheus.yml", "rules.yml", "drop-ins/host.conf"):
        sources[name] = ROOT / "config" / name
    data = prefix / "share/cluster_exporter"
    assert files_in(data) == set(sources)
    for name, source in sources.items():
        assert (data / name).read_bytes() == source.read_bytes()


def test_the_manual_page_has_exactly_the_programs_flags(prefix):
    flag = r"--[a-z][a-z.-]*[a-z]"
    page = (prefix / "share/man/man1/cluster_exporter.1").read_text().replace("\\-", "-")
    usage = run("--help").stdout + run("report", "--help").stdout
    assert set(re.findall(flag, page)) == set(re.findall(flag, usage))


def test_the_deb_holds_the_prefix_and_settings_that_dpkg_looks_after(unpacked_deb, prefix):
    assert files_in(unpacked_deb / "usr") == {
        name + ".gz" if name.startswith("share/man/") else name for name in files_in(prefix)
    } | {"share/doc/cluster-exporter/copyright"}
    settings = {f"/etc/{name}" for name in files_in(unpacked_deb / "etc")}
    assert settings == set((unpacked_deb / "DEBIAN/conffiles").read_text().split())
    unit = (unpacked_deb / "usr/lib/systemd/system" / UNIT).read_text()
    assert set(re.findall(r"--config.file (\S+)", unit)) == settings
    control = (unpacked_deb / "DEBIAN/control").read_text()
    assert "@" not in control
    assert re.search(r"^Depends: .*libcurl4", control, re.MULTILINE)


@pytest.mark.parametrize("drop_ins", [[], ["host.conf"]])
def test_systemd_accepts_the_unit_and_finds_it_confined(unpacked_deb, tmp_path, drop_ins):
    root = tmp_path / "root"
    shutil.copytree(unpacked_deb, root)
    # What the rest of the system would bring.
    (root / "bin").mkdir()
    shutil.copy("/bin/sh", root / "bin")
    shutil.copy("/lib/systemd/system/sysinit.target", root / "usr/lib/systemd/system")
    folder = root / f"etc/systemd/system/{UNIT}.d"
    folder.mkdir(parents=True)
    for name in drop_ins:
        shutil.copy(root / "usr/share/cluster_exporter/drop-ins" / name, folder)

    analyze = ["systemd-analyze", f"--root={root}"]
    assert output(*analyze, "verify", "--man=no", UNIT, stderr=subprocess.STDOUT) == ""
    # Exposure goes from 0 to 100; a unit with no confinement has 96.
    findings = output(*analyze, "security", "--offline=yes", "--threshold=35", UNIT)
    assert ("Service has ptrace() debugging abilities" in findings) == bool(drop_ins)
