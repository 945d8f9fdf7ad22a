# shellcheck shell=bash
# What the scripts beside this one share. Source it; it sets `root`.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

say() { echo "==> $*" >&2; }

fail() {
  say "$@"
  exit 1
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Installs whatever is missing of the Debian packages that these files list.
install_packages() {
  local wanted missing=() package
  mapfile -t wanted < <(sort -u "$@")
  if ! command -v apt-get >/dev/null; then
    say "This is not Debian or Ubuntu. Your distribution's equivalents of these are needed: ${wanted[*]}"
    return
  fi
  for package in "${wanted[@]}"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "Installing with apt-get: ${missing[*]}"
  as_root apt-get update -qq >&2
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
  disable_services "${missing[@]}"
}

# Debian starts a server, such as Prometheus, on every interface as it installs it. The tests run their own.
disable_services() {
  local services
  mapfile -t services < <(dpkg-query --listfiles "$@" | grep -oP '/lib/systemd/system/\K[^/@]+\.service$')
  [[ -d /run/systemd/system && ${#services[@]} -gt 0 ]] || return 0
  say "Stopping and disabling ${services[*]}"
  as_root systemctl disable --now --quiet "${services[@]}" >&2
}

# conda_create PREFIX [PACKAGES AND OPTIONS]
conda_create() {
  command -v micromamba >/dev/null || fail "That needs micromamba on PATH"
  micromamba create --yes --quiet --override-channels --channel conda-forge --prefix "$@" >&2
}

# need_program PROGRAM PACKAGE: takes it from conda-forge unless it is on PATH. Debian's Go and Node.js are too old.
need_program() {
  local prefix=$root/build-tools/$1
  PATH=$PATH:$prefix/bin
  command -v "$1" >/dev/null && return
  say "Installing $2 from conda-forge into $prefix"
  conda_create "$prefix" "$2"
}

# configure FOLDER [CMAKE OPTIONS]
configure() {
  cmake -S "$root" -B "$root/$1" -G Ninja --log-level=WARNING "-DWARNINGS_AS_ERRORS=${CI:-OFF}" "${@:2}" >&2
}

# build FOLDER [TARGETS]
build() {
  say "Building in $root/$1"
  ninja -C "$root/$1" -j "$(nproc)" "${@:2}" >&2
}

# version_of PROGRAM
version_of() { "$1" --version | cut -d ' ' -f 2; }

# Puts the Python tools on PATH, in an environment of the project's own.
use_python() {
  local venv=$root/.venv
  if ! cmp -s "$root/tests/requirements.txt" "$venv/requirements.txt"; then
    say "Installing the Python test tools into $venv"
    python3 -m venv "$venv"
    "$venv/bin/pip" install --quiet --disable-pip-version-check -r "$root/tests/requirements.txt"
    cp "$root/tests/requirements.txt" "$venv/"
  fi
  PATH=$venv/bin:$PATH
}
