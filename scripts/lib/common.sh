# Shared by the scripts. Everything here prints to standard error, and leaves standard input alone.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

build_packages=(g++ cmake ninja-build pkg-config libhwy-dev opencl-c-headers libcli11-dev libfmt-dev nlohmann-json3-dev libarchive-dev zlib1g-dev
  libpng-dev nettle-dev)
test_packages=(make libgtest-dev libgmock-dev librapidcheck-dev libntl-dev python3-numpy python3-pil python3-pytest time
  pocl-opencl-icd ocl-icd-opencl-dev oclgrind libvolk2-dev libfec-dev libisal-dev)
peer_packages=(libvolk2-dev libopenblas-dev libisal-dev libgf-complete-dev libliquid-dev libclblast-dev
  libvkfft-dev libeigen3-dev libfec-dev libgf2x-dev)

say() { echo "$*" >&2; }

# Installs those of the Debian packages that are missing.
need() {
  if ! command -v apt-get >/dev/null; then
    say "This is not Debian, so nothing is installed. Argand needs the equivalents of: $*"
    return
  fi
  local missing=() package as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "Installing missing packages: ${missing[*]}"
  if ((EUID != 0)); then
    command -v sudo >/dev/null || { say "That needs root. As root, run: apt-get install ${missing[*]}"; exit 1; }
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get update -qq >&2 </dev/null
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 </dev/null
}

# need_conda DIRECTORY PACKAGE...
need_conda() {
  local directory=$root/$1
  shift
  [[ ! -f $directory/.complete ]] || return 0
  say "Installing $* from conda-forge into $directory"
  rm -rf "$directory"
  micromamba create -y -q --no-pyc -p "$directory" -c conda-forge "$@" >&2 </dev/null
  touch "$directory/.complete"
}

gnuradio=$root/build/gnuradio
need_gnuradio() { need_conda build/gnuradio gnuradio-core=3.10.12 volk=3.3.0; }
# The blocks need a GNU Radio whose Python can load the extension, and this is the newest for Python 3.11.
companion=$root/build/companion
need_companion() { need_conda build/companion gnuradio-grc=3.10.11 python=3.11 pytest; }

venv=$root/build/venv
need_python_tools() {
  need python3-venv python3-dev
  ! cmp -s "$root/python/requirements-dev.txt" "$venv/requirements.txt" || return 0
  say "Installing python/requirements-dev.txt into $venv"
  "$python" -m venv "$venv"
  "$venv/bin/pip" install --quiet --no-compile -r "$root/python/requirements-dev.txt" >&2 </dev/null
  cp "$root/python/requirements-dev.txt" "$venv/requirements.txt"
}

# configure DIRECTORY OPTION...
configure() {
  local directory=$1 generator=()
  shift
  [[ -f $directory/CMakeCache.txt ]] || generator=(-G Ninja)
  cmake -S "$root" -B "$directory" "${generator[@]}" --log-level=WARNING "$@" >/dev/null </dev/null
}

# build DIRECTORY [TARGET...]
build() {
  local directory=$1
  shift
  cmake --build "$directory" --parallel "$(nproc)" ${1:+--target "$@"} </dev/null | sed -uE '/^ninja: no work to do|Re-checking globbed/d' >&2
}

# Debian's NumPy and pytest belong to Debian's Python, which may not be the first on the PATH.
python=/usr/bin/python3
command -v apt-get >/dev/null || python=$(command -v python3 || true)
