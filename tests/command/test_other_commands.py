from pathlib import Path

import pytest
from support import parse, run


@pytest.mark.parametrize("cap", ["scalar", "sse4", "avx2", "avx512", "neon"])
def test_environment_caps_the_target(cap):
    bits = {"scalar": 0, "sse4": 128, "neon": 128, "avx2": 256, "avx512": 512}
    info = parse(run("info", "--json", env={"ARGAND_TARGET": cap}).stdout)
    assert info["target"] == max((name for name in info["targets"] if bits[name] <= bits[cap]), key=bits.get)


def test_unknown_target_is_an_error():
    done = run("info", env={"ARGAND_TARGET": "avx3"})
    assert done.returncode == 1
    assert "avx512" in done.stderr


def test_kernels():
    assert "out[i] = x[i] * conj(y[i])" in run("kernels", "multiply_conj").stdout
    assert {parse(line)["name"] for line in run("kernels", "--json", "DOT").stdout.splitlines()} == {
        "dot",
        "dot_conj",
    }
    assert run("kernels", "nonesuch").returncode == 1


def test_reference_page_is_current():
    page = Path(__file__).parents[2] / "docs" / "kernels.md"
    assert page.read_text() == run("kernels", "--markdown").stdout, (
        "run: argand kernels --markdown > docs/kernels.md"
    )


def test_selftest():
    done = run("selftest", "--json", "argmax")
    assert done.returncode == 0
    assert {(line["passed"], len(line["failures"])) for line in map(parse, done.stdout.splitlines())} == {
        (2, 0)
    }


def test_bench():
    result = parse(run("bench", "--json", "--samples=100", "clamp(f32").stdout)
    assert result["bytes_per_second"] == pytest.approx(800 / result["seconds"])


@pytest.mark.parametrize("arguments", [[], ["stats"], ["statistics"]])
def test_misuse(arguments):
    done = run(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert "help" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [(["x.cu8"], "`argand stats FILE`"), (["stats", "x.cu8", "--device=gpu"], "cpu, cuda")],
)
def test_a_slip_gets_advice(arguments, advice):
    done = run(*arguments)
    assert done.returncode == 2
    assert advice in done.stderr
