"""What each regular kernel should give, in double or long double.

An oracle takes the kernel's inputs by name and gives its outputs. `Near` adds a tolerance; without one, a
result must be the exact value, correctly rounded or saturated.
"""

from typing import NamedTuple

import numpy as np

EPS = 2.0**-23


class Near(NamedTuple):
    value: object
    tolerance: object


def ulps(value, count=4):
    return Near(value, count * EPS * abs(value))


def summed(terms, epsilon=2e-6):
    return Near(terms.sum(), epsilon * abs(terms).sum())


def stored(x, scale, bias=0):
    """Floats on their way to integers are rounded at each step."""
    return np.rint((x.astype("f4") * np.float32(scale) + np.float32(bias)).astype("f8"))


def quantised(value):
    return Near(value, 0.5 + 3 * EPS * abs(value))


def quotient(value):
    return ulps(value, 0.5001)


def product(x, y, z=0):
    return Near(x * y + z, 3 * EPS * (abs(x) * abs(y) + abs(z)))


def limited(x, limit):
    return np.where(np.isinf(x), np.sign(x) * limit, x)


def decibels(x, scale, bandwidth=1):
    level = limited(10 * np.log10((x.real**2 + x.imag**2) / scale**2 / bandwidth), 382.30807)
    return Near(level, 2e-6 + 3 * EPS * abs(level))


def first(search, keys, bits):
    return search(keys[: 2**bits - 1]) if len(keys) else 0


def rotated(x, step, phase):
    return Near(x * np.exp(1j * (np.angle(phase) + np.angle(step) * np.arange(len(x)))), 4 * EPS * abs(x))


def wrapped(x, low, high):
    place = low + (np.fmod(x, high - low) - low) % (high - low)
    place = np.where((place == low) & (x < low), high, place)
    return Near(
        np.where((x < low) | (x > high), place, x),
        EPS * (np.minimum(abs(x), 70 * (high - low)) + abs(high) + abs(low)),
    )


def phase_steps(x, bound, last):
    step = np.diff(x, prepend=last).astype("f4").astype("f8")
    return step - 2 * bound * (step > bound) + 2 * bound * (step < -bound)


def noise_floor(x, margin):
    kept = x[x <= x.mean() + margin]
    return Near(kept.mean(), 2e-6 * abs(kept).mean()) if len(kept) else ulps(x.mean() + margin)


def quartics(x, coefficients, cutoff):
    return summed(np.maximum(x, cutoff)[:, None] ** np.array([1, 2, 3, 4, 0]) * coefficients)


def complex_power(x, exponent):
    angle = np.angle(x) * exponent
    size = abs(x) ** exponent
    return Near(size * np.cos(angle) + 1j * (size * np.sin(angle)), (4 + 8 * abs(exponent)) * EPS * size)


def wrap16(x):
    return (x + 32768) % 65536 - 32768


def max_star(a, b):
    return np.where(wrap16(a - b) > 0, a, b)


def add_masked(x, masks, scalars):
    return wrap16(x + sum(mask & scalar for mask, scalar in zip(masks, scalars, strict=True)))


def reversed_bits(x):
    return sum((x >> k & 1) << (31 - k) for k in range(32))


# fmt: off
ORACLES = {
    "32f_x2_add_32f 64f_x2_add_64f 32f_64f_add_64f 32fc_x2_add_32fc 32fc_32f_add_32fc 8i_x2_add_saturated_8i "
    "8u_x2_add_saturated_8u 16i_x2_add_saturated_16i 16u_x2_add_saturated_16u": lambda x, y: x + y,
    "32f_x2_subtract_32f": lambda x, y: x - y,
    "32f_x2_multiply_32f 64f_x2_multiply_64f 32f_64f_multiply_64f 16ic_x2_multiply_16ic": lambda x, y: x * y,
    "32fc_32f_multiply_32fc": lambda x, y: x * y,
    "32f_x2_divide_32f": lambda x, y: x / y,
    "32f_x2_min_32f 64f_x2_min_64f": lambda x, y: np.minimum(x, y),
    "32f_x2_max_32f 64f_x2_max_64f": lambda x, y: np.maximum(x, y),
    "32f_s32f_add_32f": lambda x, amount: x + amount,
    "32f_s32f_multiply_32f": lambda x, scale: x * scale,
    "32f_s32f_normalize 8i_s32f_convert_32f 16i_s32f_convert_32f": lambda x, scale: quotient(x / scale),
    "32i_s32f_convert_32f": lambda x, scale: ulps(x / scale, 1.001),
    "32f_s32f_x2_clamp_32f": lambda x, low, high: np.clip(x, low, high),
    "32f_s32f_s32f_mod_range_32f": wrapped,
    "32f_null_32f 32f_convert_64f 64f_convert_32f 16ic_convert_32fc": lambda x: x,
    "32fc_x2_multiply_32fc": lambda x, y: product(x, y),
    "32fc_x2_multiply_conjugate_32fc": lambda x, y: product(x, y.conj()),
    "32fc_x2_divide_32fc": lambda x, y: ulps(x / y, 3),
    "32fc_s32fc_multiply_32fc 32fc_s32fc_multiply2_32fc": lambda x, factor: product(x, factor),
    "32fc_x2_s32fc_multiply_conjugate_add_32fc 32fc_x2_s32fc_multiply_conjugate_add2_32fc":
        lambda x, y, factor: product(y.conj(), factor, x),
    "32fc_conjugate_32fc": lambda x: x.conj(),
    "32fc_magnitude_32f": lambda x: ulps(abs(x), 2),
    "32fc_magnitude_squared_32f": lambda x: ulps(x.real**2 + x.imag**2, 2),
    "32fc_x2_square_dist_32f": lambda point, x: ulps(abs(x - point) ** 2, 3),
    "32fc_x2_s32f_square_dist_scalar_mult_32f": lambda point, x, scale: ulps(abs(x - point) ** 2 * scale),
    "32fc_s32fc_x2_rotator_32fc 32fc_s32fc_x2_rotator2_32fc": rotated,
    "32f_s32f_32f_fm_detect_32f": phase_steps,
    "8ic_x2_multiply_conjugate_16ic": lambda x, y: x * y.conj(),
    "8ic_x2_s32f_multiply_conjugate_32fc": lambda x, y, scale: quotient(x * y.conj() / scale),
    "16ic_magnitude_16i": lambda x: quantised(abs(x)),
    "16ic_s32f_magnitude_32f": lambda x, scale: ulps(abs(x) / scale, 2),
    "32fc_s32f_magnitude_16i": lambda x, scale: quantised(abs(x) * scale),

    "32f_sin_32f": lambda x: ulps(np.sin(x)),
    "32f_cos_32f": lambda x: ulps(np.cos(x)),
    "32f_sincos_32f_x2": lambda x: [ulps(np.sin(x)), ulps(np.cos(x))],
    "32f_tan_32f": lambda x: ulps(np.tan(x)),
    "32f_asin_32f": lambda x: ulps(np.arcsin(x)),
    "32f_acos_32f": lambda x: ulps(np.arccos(x)),
    "32f_atan_32f": lambda x: ulps(np.arctan(x)),
    "32f_tanh_32f": lambda x: ulps(np.tanh(x)),
    "32f_exp_32f 32f_expfast_32f": lambda x: ulps(np.exp(x)),
    "32f_log2_32f": lambda x: ulps(limited(np.log2(x), 127)),
    "32f_sqrt_32f": lambda x: np.sqrt(x),
    "32f_invsqrt_32f": lambda x: ulps(1 / np.sqrt(x)),
    "32f_reciprocal_32f": lambda x: 1 / x,
    "32f_x2_pow_32f": lambda exponents, x: ulps(x**exponents),
    "32f_s32f_power_32f": lambda x, exponent: ulps(x**exponent),
    "32fc_s32f_power_32fc": complex_power,
    "32fc_s32f_atan2_32f": lambda x, scale: ulps(np.angle(x) / scale),
    "32fc_s32f_power_spectrum_32f": lambda x, scale: decibels(x, scale),
    "32fc_s32f_x2_power_spectral_density_32f": lambda x, scale, bandwidth: decibels(x, scale, bandwidth),

    "32f_accumulator_s32f 32fc_accumulator_s32fc": lambda x: summed(x),
    "32f_x2_dot_prod_32f 32fc_x2_dot_prod_32fc 32fc_32f_dot_prod_32fc 16i_32fc_dot_prod_32fc":
        lambda x, y: summed(x * y),
    "32fc_x2_conjugate_dot_prod_32fc": lambda x, y: summed(x * y.conj()),
    "64f_x2_dot_prod_64f": lambda x, y: summed(x.astype("g") * y, 1e-14),
    "32f_x2_dot_prod_16i": lambda x, y: Near(wrap16((x * y).sum()), 0.5 + summed(x * y).tolerance),
    "16ic_x2_dot_prod_16ic": lambda x, y: (x * y).sum(),
    "32f_stddev_and_mean_32f_x2": lambda x: [ulps(x.std(), 8), summed(x / len(x))] if len(x) else [None, None],
    "32f_s32f_stddev_32f": lambda x, mean: ulps(np.sqrt(((x - mean) ** 2).sum() / max(len(x), 1)), 8),
    "32f_s32f_calc_spectral_noise_floor_32f": noise_floor,
    "32f_x3_sum_of_poly_32f": quartics,
    **{f"32f_index_{end}_{bits}u": lambda x, end=end, bits=bits: first(getattr(np, "arg" + end), x, bits)
       for end in ("min", "max") for bits in (16, 32)},
    **{f"32fc_index_{end}_{bits}u":
       lambda x, end=end, bits=bits: first(getattr(np, "arg" + end), x.real**2 + x.imag**2, bits)
       for end in ("min", "max") for bits in (16, 32)},

    "32f_s32f_convert_8i 32f_s32f_convert_16i 32f_s32f_convert_32i": lambda x, scale: stored(x, scale),
    "32f_s32f_x2_convert_8u": lambda x, scale, bias: stored(x, scale, bias),
    "32fc_convert_16ic": lambda x: np.rint(x),
    "8i_convert_16i": lambda x: x * 256,
    "16i_convert_8i": lambda x: x // 256,
    "32f_binary_slicer_8i 32f_binary_slicer_32i": lambda x: 1.0 * (x >= 0),
    "32f_x2_interleave_32fc": lambda x, y: np.stack([x, y], -1).view("c16")[:, 0],
    "32f_x2_s32f_interleave_16ic": lambda x, y, scale: stored(np.stack([x, y], -1), scale).view("c16")[:, 0],
    "32fc_deinterleave_32f_x2 32fc_deinterleave_64f_x2 16ic_deinterleave_16i_x2": lambda x: [x.real, x.imag],
    "32fc_deinterleave_real_32f 32fc_deinterleave_real_64f 16ic_deinterleave_real_16i 8ic_deinterleave_real_8i":
        lambda x: x.real,
    "32fc_deinterleave_imag_32f": lambda x: x.imag,
    "32fc_s32f_deinterleave_real_16i": lambda x, scale: stored(x.real, scale),
    "16ic_deinterleave_real_8i": lambda x: x.real // 256,
    "8ic_deinterleave_16i_x2": lambda x: [x.real * 256, x.imag * 256],
    "8ic_deinterleave_real_16i": lambda x: x.real * 128,
    "16ic_s32f_deinterleave_32f_x2 8ic_s32f_deinterleave_32f_x2":
        lambda x, scale: [quotient(x.real / scale), quotient(x.imag / scale)],
    "16ic_s32f_deinterleave_real_32f 8ic_s32f_deinterleave_real_32f": lambda x, scale: quotient(x.real / scale),

    "16u_byteswap": lambda x: x.astype("u2").byteswap(),
    "32u_byteswap": lambda x: x.astype("u4").byteswap(),
    "64u_byteswap": lambda x: x.astype("u8").byteswap(),
    "32u_reverse_32u": reversed_bits,
    "32i_x2_and_32i": lambda x, y: x & y,
    "32i_x2_or_32i": lambda x, y: x | y,
    "32u_popcnt 64u_popcnt": lambda word: int(word).bit_count(),

    "16i_max_star_16i": lambda x: wrap16(x[0] + wrap16(x - x[0]).max()) if len(x) else None,
    "16i_max_star_horizontal_16i": lambda x: max_star(x[::2], np.append(x, x[-1:])[1::2][: (len(x) + 1) // 2]),
    "16i_x4_quad_max_star_16i": lambda a, b, c, d: max_star(max_star(a, b), max_star(c, d)),
    "16i_x5_add_quad_16i_x4": lambda x, a, b, c, d: [wrap16(x + other) for other in (a, b, c, d)],
    "16i_permute_and_scalar_add": lambda x, indices, a, b, c, d, scalars:
        add_masked(x[indices], (a, b, c, d), scalars[:4]),
}
# fmt: on
ORACLES = {name: oracle for names, oracle in ORACLES.items() for name in names.split()}
