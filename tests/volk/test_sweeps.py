"""Every regular kernel against its oracle and against the stock library. Every array touches a guard page."""

import numpy as np
import pytest
from cases import assert_right, expected, is_right, make_inputs, run, widened
from library import SIGNATURES
from oracles import ORACLES, Near

LENGTHS = [0, 1, 2, 3, 7, 8, 15, 17, 31, 32, 33, 64, 95, 193, 1031]
# A complex product's part may be infinite or NaN once a term overflows, and infinite samples have C's rules.
COMPLEX_PRODUCTS = (
    "32fc_x2_mul",
    "32fc_32f_mul",
    "32fc_s32fc",
    "32fc_x2_s32fc",
    "32fc_x2_div",
    "32fc_s32f_power_32fc",
    "dot_prod_32fc",
    "square_dist",
)

# How far the stock library is from the exact value on usual inputs, where that is more than 1e-5.
STOCK_ERRORS = {
    "32f_expfast_32f": 0.07,
    "32f_x2_pow_32f": 0.02,
    "32f_atan_32f": 1e-3,
    "32f_reciprocal_32f": 2**-14,  # With AVX-512, it gives the processor's estimate.
    "32f_s32f_s32f_mod_range_32f": 1e-5,
    "32f_x3_sum_of_poly_32f": 1e-4,
}
OLDER_STOCK_ERRORS = dict.fromkeys(
    [
        "32f_asin_32f",
        "32f_acos_32f",
        "32f_invsqrt_32f",
        "32fc_s32fc_x2_rotator_32fc",
        "32fc_s32f_power_spectrum_32f",
        "32fc_s32f_x2_power_spectral_density_32f",
    ],
    2e-3,
)
# Where the stock library gives something else on usual inputs. docs/volk.md says why.
DELIBERATE = (
    "16ic_magnitude_16i",
    "16ic_x2_multiply_16ic",
    "16ic_x2_dot_prod_16ic",
    "16i_max_star_16i",
    "32fc_s32f_power_32fc",
    "32f_s32f_stddev_32f",
)


def test_every_kernel_has_an_oracle_or_a_test_of_its_own():
    irregular = {name for name in SIGNATURES if any(word in name for word in ("polar", "conv_k7", "branch_4"))}
    assert (len(SIGNATURES), len(irregular)) == (139, 5)
    assert set(ORACLES) == set(SIGNATURES) - irregular


def beyond_complex_range(name, inputs):
    if not any(word in name for word in COMPLEX_PRODUCTS):
        return False
    sizes = [abs(widened(inputs[key])) for key in ("x", "y") if key in inputs]
    (exact,) = expected(name, inputs)
    value = exact.value if isinstance(exact, Near) else exact
    unsafe = ~(sum(sizes) < 1e38) | ~(abs(value) < 1e38) if "dot" not in name else ~np.isfinite(value)
    return unsafe | (sizes[0] == 0) if "power" in name else unsafe


@pytest.mark.parametrize("name", ORACLES)
def test_against_the_oracle(argand, name, random):
    for n in LENGTHS:
        inputs = make_inputs(name, n, "usual", random)
        assert_right(name, inputs, run(argand, name, inputs, misalignment=None if n % 2 else n % 5))
    for pattern in ("beyond", "ties", "huge", "tiny", "wide", "special"):
        if name == "32f_x2_dot_prod_16i" and pattern not in ("beyond", "ties"):
            continue
        for n in (5, 67, 301):
            inputs = make_inputs(name, n, pattern, random)
            assert_right(name, inputs, run(argand, name, inputs), unless=beyond_complex_range(name, inputs))


@pytest.mark.parametrize("name", [name for name in ORACLES if SIGNATURES[name][0][1] == "result"])
def test_long_reductions(fastest, name, random):
    inputs = make_inputs(name, 100_003, "ties" if "16ic" in name else "usual", random)
    assert_right(name, inputs, run(fastest, name, inputs))


@pytest.mark.parametrize("name", [name for name in ORACLES if SIGNATURES[name][0][1] == "out"])
def test_position_and_working_in_place_change_nothing(argand, name, random):
    inputs = make_inputs(name, 1100, "special", random)
    whole = run(argand, name, inputs, form="_a")
    for c_type, parameter in SIGNATURES[name][1:]:
        is_array = np.size(inputs.get(parameter)) > 100
        if is_array and c_type == SIGNATURES[name][0][0] and "permute" not in name and "horizontal" not in name:
            np.testing.assert_array_equal(run(argand, name, inputs, 1, parameter, form="_u"), whole)
    if any(word in name for word in ("rotator", "fm_detect", "permute", "horizontal")):
        return
    for n in (3, 37):
        tail = {key: value[-n:] if np.size(value) > 100 else value for key, value in inputs.items()} | {"n": n}
        np.testing.assert_array_equal(run(argand, name, tail), [output[-n:] for output in whole])


@pytest.mark.parametrize("name", ORACLES)
def test_against_the_stock_library(fastest, stock, name, random):
    if not stock.has(name):
        pytest.skip("this version of VOLK lacks it")
    # VOLK 2.5 faults on some misaligned arrays.
    is_recent = stock.has("32f_sincos_32f_x2")
    if not is_recent and name in ("32f_x2_dot_prod_16i", "32fc_s32f_deinterleave_real_16i"):
        pytest.skip("older versions of VOLK truncate here")
    errors = STOCK_ERRORS if is_recent else STOCK_ERRORS | OLDER_STOCK_ERRORS
    for n in (2, 30, 64, 1000):
        # The stock library reads beyond its arrays, so these keep clear of the guard pages.
        for misalignment in (64, 65):
            inputs = make_inputs(name, n, "ties" if name in DELIBERATE else "usual", random)
            if name == "32f_s32f_stddev_32f":
                inputs["mean"] = inputs["x"].mean()
            if "rotator" in name:
                inputs |= {key: inputs[key] / abs(inputs[key]) for key in ("step", "phase")}
            if name == "32fc_s32f_power_32fc":
                inputs["exponent"] = np.float32(2)
            theirs = run(stock, name, inputs, misalignment if is_recent else 64)
            for ours, reference in zip(run(fastest, name, inputs, misalignment), theirs, strict=True):
                if ours.dtype.kind in "fc":
                    scale = abs(reference).max() if "dot" in name or "accum" in name else 0
                    assert is_right(
                        ours, Near(widened(reference), 1e-4 * scale), errors.get(name, 1e-5)
                    ).all(), (n, inputs)
                else:
                    np.testing.assert_array_equal(ours, reference)
