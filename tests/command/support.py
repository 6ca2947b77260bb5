"""Runs the command, and works out its answers with NumPy in extended precision."""

import json
import os
import subprocess

import numpy as np
import pytest

COMMAND = os.environ["ARGAND_COMMAND"]


def run(*arguments, stdin=b"", env=None):
    done = subprocess.run(
        [COMMAND, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        timeout=120,
        env={**os.environ, **(env or {})},
        check=False,
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    return done


def parse(line):
    return json.loads(line, parse_constant=lambda word: pytest.fail(f"{word} in JSON"))


def stats(*arguments, warning=None, **options):
    done = run("stats", "--json", *arguments, **options)
    assert done.returncode == 0, done.stderr
    assert warning in done.stderr if warning else done.stderr == ""
    return parse(done.stdout)


def refusal(path, *arguments, **options):
    done = run("stats", path, *arguments, **options)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1), done.stderr
    assert done.stderr.startswith(f"argand: {path}: ")
    return done.stderr


def write(path, content):
    path.write_bytes(bytes(content))
    return path


def stored(dtype, *shape):
    """Random numbers over the whole range of a type."""
    dtype, random = np.dtype(dtype), np.random.default_rng(1)
    if dtype.kind == "f":
        return random.normal(0.1, 1, shape).astype(dtype)
    return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, endpoint=True).astype(dtype)


def scaled(parts, zero=None, full_scale=None):
    half = 1 if parts.dtype.kind == "f" else 2 ** (8 * parts.dtype.itemsize - 1)
    if zero is None:
        zero = half - 0.5 if parts.dtype.kind == "u" else 0
    return (parts.astype(np.longdouble) - zero) / (full_scale or half)


def iq(parts, **scaling):
    """Samples from an array whose last axis is I and Q."""
    values = scaled(parts, **scaling)
    return values[..., 0] + 1j * values[..., 1]


def assert_measures(result, *inputs):
    assert len(result["inputs"]) == len(inputs)
    for got, x in zip(result["inputs"], inputs, strict=True):
        x = x.astype(np.clongdouble)
        power = x.real**2 + x.imag**2
        assert got["samples"] == len(x)
        assert got["peak_index"] == power.argmax()
        exact = {
            "mean_power_db": 10 * np.log10(power.mean()),
            "peak_power_db": 10 * np.log10(power.max()),
            "papr_db": 10 * np.log10(power.max() / power.mean()),
        }
        assert {key: got[key] for key in exact} == pytest.approx(
            {k: float(v) for k, v in exact.items()}, abs=5e-6
        )
        assert got["mean_to_peak"] == pytest.approx(float(abs(x).mean() / abs(x).max()), rel=1e-6)
        assert abs(complex(*got["dc_offset"]) - x.mean()) <= 1e-6 * abs(x).mean()
