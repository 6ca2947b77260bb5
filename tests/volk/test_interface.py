"""The library's symbols and run-time functions, and `argand with-volk`."""

import ctypes
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
from library import SIGNATURES

LIBRARY = Path(os.environ["ARGAND_VOLK"])
COMMAND = os.environ["ARGAND_COMMAND"]
FUNCTIONS = (
    "malloc free get_alignment is_aligned get_machine list_machines get_config_path load_preferences "
    "prefix version c_compiler compiler_flags available_machines"
)
PRINT_MACHINE = (
    "import ctypes as c; f = c.CDLL(None).volk_get_machine; f.restype = c.c_char_p; print(f().decode())"
)


def output(*command, **environment):
    return subprocess.run(
        command, capture_output=True, text=True, check=True, env=os.environ | environment
    ).stdout


def exports(path):
    return {tuple(line.split()[1:]) for line in output("nm", "-D", "--defined-only", path).splitlines()}


def test_exports_volks_symbols_and_nothing_else():
    forms = {"": "D", "_a": "D", "_u": "D", "_manual": "T", "_get_func_desc": "T"}
    wanted = {(kind, f"volk_{name}{form}") for name in SIGNATURES for form, kind in forms.items()}
    assert exports(LIBRARY) == wanted | {("T", "volk_" + name) for name in FUNCTIONS.split()}
    stock = {
        symbol for symbol in exports(os.environ["STOCK_VOLK"]) if re.match(r"volk_\d(?!.*puppet)", symbol[1])
    }
    assert len(stock) >= 5 * 127
    assert stock <= wanted


def test_needs_only_the_c_library():
    dynamic = output("readelf", "-d", LIBRARY)
    assert "[libvolk.so.3.3]" in dynamic
    assert all(re.match(r"lib[cm]\.so|ld-linux", name) for name in re.findall(r"NEEDED.*\[(.*)\]", dynamic))


def test_manual_forms(fastest):
    for implementation in ("generic", "argand", "a_avx"):
        index = np.zeros(1, "u4")
        fastest.call("32fc_index_max_32u", index, np.array([1, 3j, 2], "c8"), 3, implementation=implementation)
        assert index[0] == 1


def test_memory_and_preferences(fastest, tmp_path, monkeypatch):
    volk = fastest.handle
    volk.volk_malloc.restype = ctypes.c_void_p
    memory = volk.volk_malloc(100, 256)
    assert memory % 256 == 0
    assert volk.volk_malloc(0, 32) is None
    volk.volk_free(ctypes.c_void_p(memory))
    (tmp_path / "volk").mkdir()
    (tmp_path / "volk/volk_config").write_text(
        "# made by volk_profile\r\nvolk_32f_sin_32f a_avx u_avx\r\nvolk_b c d"
    )
    monkeypatch.setenv("VOLK_CONFIGPATH", str(tmp_path))
    preferences = ctypes.c_void_p()
    assert volk.volk_load_preferences(ctypes.byref(preferences)) == 2
    assert ctypes.string_at(preferences.value + 256) == b"u_avx"


def test_with_volk_swaps_the_library():
    machine = (COMMAND, "with-volk", sys.executable, "-c", PRINT_MACHINE)
    assert output(*machine).startswith("argand_")
    assert output(*machine, VOLK_GENERIC="1") == "argand_scalar\n"
    assert output(
        sys.executable, "-c", PRINT_MACHINE, LD_PRELOAD=str(LIBRARY), ARGAND_TARGET="nonsense"
    ).startswith("argand_")


def test_with_volk_passes_everything_on():
    shell = (COMMAND, "with-volk", "sh", "-c")
    printed = output(
        *shell, 'printf "%s|" "$LD_PRELOAD" "$@"', "sh", "--help", "a b", "", LD_PRELOAD="libm.so.6"
    )
    assert printed == f"libm.so.6:{LIBRARY}|--help|a b||"
    assert subprocess.run([*shell, "exit 42"], check=False).returncode == 42
    assert subprocess.run([*shell, "kill -TERM $$"], check=False).returncode == -signal.SIGTERM
    assert (
        subprocess.run([COMMAND, "with-volk", "no such program"], capture_output=True, check=False).returncode
        == 127
    )
    assert subprocess.run([COMMAND, "with-volk"], capture_output=True, check=False).returncode == 2


def test_with_volk_from_a_path_with_a_space(tmp_path):
    prefix = tmp_path / "my radio"
    (prefix / "bin").mkdir(parents=True)
    command = shutil.copy(COMMAND, prefix / "bin")
    refused = subprocess.run([command, "with-volk", "true"], capture_output=True, text=True, check=False)
    assert (refused.returncode, "is missing" in refused.stderr) == (1, True)
    shutil.copytree(
        LIBRARY.parent, prefix / LIBRARY.parent.relative_to(Path(COMMAND).parents[1]), symlinks=True
    )
    assert output(command, "with-volk", sys.executable, "-c", PRINT_MACHINE).startswith("argand_")


def test_names_are_found_and_the_page_is_current():
    assert "multiply_conj(x, y, out)" in output(COMMAND, "kernels", "volk_32fc_x2_multiply_conjugate_32fc_a")
    page = Path(__file__).parents[2] / "docs/volk-names.md"
    assert page.read_text() == output(COMMAND, "kernels", "--volk", "--markdown")
