#!/usr/bin/env bash
# A complex multiply-accumulate on split data must be four fused instructions a step, and no other arithmetic.
set -euo pipefail
objdump -dC --no-show-raw-insn "$1" | awk '
  function judge() {
    if (name == "") return
    checked++
    # A step stores two vectors.
    if (other > 0 || fused == 0 || fused != 2 * stores) {
      print name ": " fused " fused, " other " other, " stores " stores"
      failed++
    }
  }
  /^[0-9a-f]+ </ {
    judge()
    three_inputs = gsub(/SplitPointer<(float|double) const>/, "&") == 6
    name = ($0 ~ /argand::avx(2|512)::map</ && three_inputs && $0 !~ /\.cold/) ? $0 : ""
    fused = other = stores = 0
  }
  $2 ~ /^vfn?m(add|sub)/ { fused++ }
  $2 ~ /^v(mul|add|sub|xor)p[sd]/ || $2 ~ /^vpxor/ { other++ }
  $2 ~ /^vmovup[sd]/ && $3 ~ /^%[yz]mm[0-9]+,.*\(/ { stores++ }
  END {
    judge()
    print checked + 0 " kernels checked"
    # multiply_add and multiply_subtract, in two precisions, on two targets.
    exit failed > 0 || checked != 8
  }'
