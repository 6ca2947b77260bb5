#!/usr/bin/env bash
# gnuradio_suite.sh ARGAND PYTHON SOURCE: runs the Python tests of a GNU Radio source tree on the drop-in library.
# PYTHON has that version of GNU Radio. A test that fails is run on stock VOLK too, and counts only if it passes there.
set -uo pipefail
export argand=$1 python=$2

run_one() {
  local home
  home=$(mktemp -d)
  cd "$(dirname "$1")" || exit
  attempt() { HOME=$home srcdir=$PWD timeout 90 "$@" >/dev/null 2>&1 </dev/null; }
  if attempt "$argand" with-volk "$python" "$1"; then
    echo "passed $1"
  elif attempt "$python" "$1"; then
    echo "FAILED $1"
  else
    echo "fails-on-stock-too $1"
  fi
  rm -rf "$home"
}
export -f run_one

# Those that need a network, a display or radio hardware are left out.
results=$(find "$(realpath "$3")"/{gnuradio-runtime,gr-{analog,blocks,channels,digital,dtv,fec,fft,filter,pdu,trellis,vocoder,wavelet}}/python \
  -name 'qa_*.py' | grep -v -E 'ctrlport|socket|tcp|udp' | xargs -P "$(nproc)" -n 1 bash -c 'run_one "$0"')
grep -v ^passed <<<"$results"
cut -d' ' -f1 <<<"$results" | sort | uniq -c
grep -q ^passed <<<"$results" && ! grep -q ^FAILED <<<"$results"
