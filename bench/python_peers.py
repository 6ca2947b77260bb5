"""The Python package beside NumPy, numexpr and galois, on one thread, as Markdown."""

import importlib
import timeit
from collections.abc import Callable
from typing import Any

import numpy as np

import argand

N, ROUNDS = 1 << 22, 15
galois, numexpr = (importlib.import_module(name) for name in ("galois", "numexpr"))
numexpr.set_num_threads(1)
random = np.random.default_rng(1)
x, y = random.standard_normal((2, N, 2), np.float32).view(np.complex64)[..., 0]
stored = random.integers(0, 256, (N, 2), np.uint8)
Work = Callable[[], object]


def row(name: str, ours: Work, peers: dict[str, Work], target: float) -> None:
    """Against whichever peer is fastest."""
    times = np.array(
        [[timeit.timeit(work, number=1) for work in (ours, *peers.values())] for _ in range(ROUNDS + 1)]
    )[1:]
    best = int(np.median(times[:, 1:], axis=0).argmin())
    low, middle, high = np.quantile(times[:, 1 + best] / times[:, 0], [0.25, 0.5, 0.75])
    verdict = f"{target}{'' if middle >= target else ' **missed**'}"
    print(
        f"| {name} | {np.median(times[:, 0]) * 1e3:.2f} ms | {list(peers)[best]} | {middle:.1f} "
        f"({low:.1f}-{high:.1f}) | {verdict} |"
    )


def levels(power: Any) -> tuple[Any, ...]:
    peak = power.argmax()
    return power.mean(), power[peak], peak


def power_by_parts(parts: Any) -> Any:
    squares = parts * parts
    return squares[:, 0] + squares[:, 1]


def power_by_abs(samples: Any) -> Any:
    size = np.abs(samples)
    return np.square(size, out=size)


print(
    f"\n### Python\n\n2^22 samples, with NumPy {np.__version__}, numexpr {numexpr.__version__} and "
    f"galois {galois.__version__}.\n"
)
print("| Call | Argand | Fastest peer | Ratio (quartiles) | Target |\n|---|--:|---|--:|--:|")
forms: dict[str, Work] = {
    "NumPy, abs squared": lambda: levels(power_by_abs(x)),
    "NumPy, parts squared": lambda: levels(power_by_parts(x.view(np.float32).reshape(-1, 2))),
    "NumPy, real and imag": lambda: levels(x.real**2 + x.imag**2),
}
row("`power_stats` of complex64", lambda: argand.power_stats(x), forms, 4)
table = power_by_parts(
    (np.arange(65536, dtype=np.uint16).view(np.uint8).reshape(-1, 2) - np.float32(127.5)) / 128
)
forms = {
    "NumPy, through floats": lambda: levels(
        power_by_abs((stored - np.float32(127.5)).view(np.complex64)[:, 0])
    ),
    "NumPy, a table": lambda: levels(table.take(stored.view(np.uint16)[:, 0])),
}
row("`power_stats` of cu8", lambda: argand.power_stats(stored), forms, 20)
text = "abs(x * conj(y) + 0.5 * x)"
for peer, work in {
    "NumPy": lambda: np.abs(x * np.conj(y) + 0.5 * x),
    "numexpr": lambda: numexpr.evaluate(text, {"x": x, "y": y}),
}.items():
    row(f"`{text}`", lambda: argand.evaluate(text, x=x, y=y), {peer: work}, 3)
a, b = random.integers(0, 2**32, (2, N), np.uint32)
theirs = galois.GF(2**32)
field, first, second = argand.BinaryField(int(theirs.irreducible_poly)), theirs(a), theirs(b)
assert (field.multiply(a[:999], b[:999]) == np.asarray(first[:999] * second[:999])).all()
row("GF(2^32) products", lambda: field.multiply(a, b), {"galois": lambda: first * second}, 10)

names = {"argand": argand, "np": np, "x": x[:16], "y": y[:16]}
print("\n| A call on 16 samples | Time |\n|---|--:|")
for call in (
    "argand.multiply(x, y)",
    "argand.power_stats(x)",
    "argand.dot(x, y)",
    "np.multiply(x, y)",
    "argand.multiply(x, 2)",
    "argand.evaluate('x * y', x=x, y=y)",
):
    print(
        f"| `{call}` | {np.median(timeit.repeat(call, globals=names, number=2000, repeat=21)) / 2e-3:.2f} µs |"
    )
