#!/usr/bin/env bash
# Installs the build in $1, and uses it through find_package, through pkg-config and as a command.
set -euo pipefail
here=$(dirname "$0")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cmake --install "$1" --prefix "$work/prefix"
cmake -S "$here" -B "$work/build" -DCMAKE_PREFIX_PATH="$work/prefix"
cmake --build "$work/build"
"$work/build/outside"

PKG_CONFIG_PATH=$(dirname "$(find "$work/prefix" -name argand.pc)")
export PKG_CONFIG_PATH
read -ra flags < <(pkg-config --cflags --libs argand)
c++ -std=c++20 "$here/outside.cpp" "${flags[@]}" -o "$work/outside"
LD_LIBRARY_PATH=$(pkg-config --variable=libdir argand) "$work/outside"

if grep -q '^ARGAND_BUILD_COMMAND:BOOL=ON' "$1/CMakeCache.txt"; then "$work/prefix/bin/argand" info; fi
