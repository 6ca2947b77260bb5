"""Makes a kernel's inputs from its parameters' names and types, runs it, and judges the outputs."""

import numpy as np
from library import SIGNATURES, dtype_of, guarded
from oracles import ORACLES, Near

OUTPUTS = ("out", "result")
POSITIVE = ("log2", "sqrt", "_pow_", "32f_s32f_power")
SINGLE = {
    "point": 1,
    "factor": 1,
    "step": 1,
    "phase": 1,
    "last": 1,
    "cutoff": 1,
    "coefficients": 5,
    "scalars": 8,
}
SPECIALS = [0.0, -0.0, 1, -1, 0.5, 2.5, 1e-45, -1e-40, 3e9, -3e9, 3e38, -3e38, np.inf, -np.inf, np.nan]


def floats(random, count, pattern):
    usual = random.uniform(-1, 1, count)
    if pattern == "wide":
        return usual * 2.0 ** random.integers(-148, 128, count)
    if pattern == "special":
        return np.where(random.random(count) < 0.4, random.choice(SPECIALS, count), usual)
    if pattern == "ties":
        return np.rint(4 * usual) / 2
    return usual * {"usual": 1, "beyond": 150, "huge": 1e25, "tiny": 1e-25}[pattern]


def random_array(random, dtype, count, pattern):
    if dtype.kind in "fc":
        return (
            floats(random, count * (2 if dtype.kind == "c" else 1), pattern)
            .astype(np.finfo(dtype).dtype)
            .view(dtype)
        )
    limits = np.iinfo(dtype.base)
    array = random.integers(limits.min, limits.max, (count, *dtype.shape), dtype.base, endpoint=True)
    if pattern == "special":
        return np.where(
            array % 4 == 0, array, np.where(array % 4 == 1, limits.max, limits.min).astype(dtype.base)
        )
    return array % 9 if pattern == "ties" else array


def make_inputs(name, n, pattern, random):
    scales = [1, 3, 100, 32768, 0.1] + ([] if pattern in ("usual", "ties") else [-7, 1e-30, 1e30])
    scalars = {
        "n": n, "scale": random.choice(scales), "bandwidth": 12.5, "low": -0.25, "high": 0.5,
        "bound": 0.75, "margin": 0.3, "bias": 127.5, "exponent": random.choice([2, -3, 0.5, 2.7]),
    }  # fmt: skip
    if "square_dist" in name:
        scalars["scale"] = 3
    inputs = {}
    for c_type, parameter in SIGNATURES[name]:
        if parameter.startswith(OUTPUTS):
            continue
        dtype = dtype_of(c_type)
        if parameter in scalars:
            inputs[parameter] = dtype.type(scalars[parameter])
        elif parameter == "indices":
            inputs[parameter] = random.integers(0, min(max(n, 1), 32768), n).astype(dtype)
        elif parameter in SINGLE or not c_type.endswith("*"):
            array = random_array(random, dtype, SINGLE.get(parameter, 1), "usual")
            inputs[parameter] = array if c_type.endswith("*") else array[0]
        else:
            array = random_array(random, dtype, n, pattern)
            inputs[parameter] = (
                abs(array) if pattern == "usual" and any(word in name for word in POSITIVE) else array
            )
    return inputs


def run(library, name, inputs, misalignment=None, in_place_of=None, **how):
    """Gives the outputs. A kernel with none works in place."""
    n = int(inputs.get("n", 1))
    placed = {
        key: guarded(value, misalignment) if isinstance(value, np.ndarray) else value
        for key, value in inputs.items()
    }
    outputs = {}
    for c_type, parameter in SIGNATURES[name]:
        if parameter.startswith(OUTPUTS):
            count = 1 if parameter.startswith("result") else (n + 1) // 2 if "horizontal" in name else n
            outputs[parameter] = guarded(np.full(count, 77, dtype_of(c_type)), misalignment)
    if in_place_of:
        outputs["out"] = placed[in_place_of]
    library.call(name, *[(placed | outputs)[parameter] for _, parameter in SIGNATURES[name]], **how)
    return [array.copy() for array in outputs.values() or [placed["x"]]]


def widened(value):
    value = np.asarray(value)
    if value.ndim == 2:
        return value[:, 0] + 1j * value[:, 1]
    return value.astype({"f": "f8", "c": "c16"}.get(value.dtype.kind, "u8" if value.itemsize == 8 else "i8"))


def expected(name, inputs):
    exact = ORACLES[name](**{key: widened(value) for key, value in inputs.items() if key != "n"})
    return exact if isinstance(exact, list) else [exact]


def parts(array):
    return np.stack([array.real, array.imag], -1) if np.iscomplexobj(array) else array


def is_right(got, exact, slack=0):
    """For each element. `slack` is a further tolerance, as a share of 1 or of the value."""
    if exact is None:
        return got == 77
    value, tolerance = exact if isinstance(exact, Near) else (exact, 0)
    value, tolerance = np.broadcast_arrays(np.atleast_1d(value), tolerance)
    if np.iscomplexobj(value):
        value, tolerance = parts(value), tolerance[:, None]
    got = parts(got)
    if got.dtype.kind != "f":
        limits = np.iinfo(got.dtype)
        if value.dtype.kind != "f":
            return got == (value if got.itemsize == 8 else np.clip(value, limits.min, limits.max))
        return abs(got - np.clip(np.nan_to_num(value), limits.min, limits.max)) <= np.nan_to_num(tolerance)
    tolerance = np.where(np.isfinite(value), tolerance + slack * np.maximum(1, abs(value)), 0)
    tolerance = np.where(tolerance > 0, tolerance + 8 * float(np.finfo(got.dtype).smallest_subnormal), 0)
    low, high = (value - tolerance).astype(got.dtype), (value + tolerance).astype(got.dtype)
    return np.where(np.isnan(value), np.isnan(got), (low <= got) & (got <= high))


def assert_right(name, inputs, outputs, slack=0, unless=False):
    for got, exact in zip(outputs, expected(name, inputs), strict=True):
        right = is_right(got, exact, slack)
        wrong = np.flatnonzero(~((right if right.ndim == 1 else right.all(1)) | unless))
        if len(wrong):
            i = wrong[0]
            given = {
                key: value[i] if np.size(value) > i and np.ndim(value) else value
                for key, value in inputs.items()
            }
            value = np.atleast_1d(exact.value if isinstance(exact, Near) else exact)[i]
            raise AssertionError(f"{name}: element {i} is {got[i]!r}, but should be {value!r}, given {given}")
