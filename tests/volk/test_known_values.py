"""The behaviour that programs rely on, and the answers that VOLK 3.3.0 gets wrong."""

import numpy as np
import pytest
from cases import run
from library import SIGNATURES, dtype_of


def call(library, name, *values):
    """Takes the inputs in order, less the length."""
    parameters = [
        (c_type, key)
        for c_type, key in SIGNATURES[name]
        if not key.startswith(("out", "result")) and key != "n"
    ]
    inputs = {
        key: np.asarray(value, dtype_of(c_type).base)
        for (c_type, key), value in zip(parameters, values, strict=True)
    }
    inputs = {key: value if value.ndim else value[()] for key, value in inputs.items()}
    return run(library, name, inputs | {"n": len(inputs["x"])})[0]


def peaks(n, *places):
    x = np.zeros(n, "f4")
    x[list(places)] = 1
    return x


EXACT = [
    ("32f_binary_slicer_8i", [[0.0, -0.0, np.nan, -1e-45]], [1, 1, 0, 0]),
    ("32f_s32f_convert_16i", [[0.25, 0.75, -1e9, np.nan], 2], [0, 2, -32768, 0]),
    ("32f_x2_dot_prod_16i", [[100] * 32, [11] * 32], [-30336]),
    ("16i_s32f_convert_32f", [list(range(-30000, 30000, 49 * 25)), 25], list(range(-1200, 1200, 49))),
    ("32f_s32f_normalize", [[41 * k for k in range(99)] + [np.inf], 41], [*range(99), np.inf]),
    ("16i_convert_8i", [[-1, 255, -257]], [-1, 0, -2]),
    ("32f_log2_32f", [[0, np.inf, 1024]], [-127, 127, 10]),
    ("32fc_s32f_power_spectrum_32f", [[0, 4j], 4], [np.float32(-382.30807), 0]),
    ("32f_s32f_32f_fm_detect_32f", [[1, -1, 3, -3], 1, [0]], [1, 0, 2, -4]),
    ("32f_s32f_s32f_mod_range_32f", [[-1, 3, 7, -5, 11.25], -1, 3], [-1, 3, -1, 3, -0.75]),
    ("32fc_s32fc_x2_rotator2_32fc", [[1] * 40, [1.5j], [2]], [1, 1j, -1, -1j] * 10),
    ("32f_index_max_16u", [peaks(70_000, 65_535) * 2 + peaks(70_000, 65_534)], [65_534]),
    ("32f_tanh_32f", [[100]], [1]),
    ("32f_x2_pow_32f", [[3], [-2]], [-8]),
    ("32fc_s32f_power_32fc", [[3 + 4j], 1], [3 + 4j]),
    ("32fc_index_max_32u", [peaks(32, 1, 8)], [1]),
    ("32f_s32f_convert_32i", [[3e9] * 33, 1], [2**31 - 1] * 33),
    ("16ic_x2_multiply_16ic", [[[150, 150]] * 17, [[150, -150]] * 17], [[32767, 0]] * 17),
    ("16ic_x2_dot_prod_16ic", [[[300, 0], [-299, 0]], [[300, 0], [300, 0]]], [[300, 0]]),
    ("32fc_x2_square_dist_32f", [[1 + 1j], [4 + 5j] * 9], [25] * 9),
]


@pytest.mark.parametrize(("name", "inputs", "answer"), EXACT, ids=[row[0] for row in EXACT])
def test_exact(argand, name, inputs, answer):
    np.testing.assert_array_equal(call(argand, name, *inputs), answer)


def test_close(argand):
    assert call(argand, "32f_tan_32f", [-5]) == pytest.approx([3.380515], rel=1e-6)
    assert call(argand, "32f_tanh_32f", [6, 0.1, 0.2]) == pytest.approx(
        [0.9999877, 0.09966799, 0.19737532], rel=1e-6
    )
    assert call(argand, "32fc_magnitude_32f", [1e25]) == pytest.approx([1e25], rel=1e-6)
    assert call(argand, "32f_s32f_stddev_32f", [999.9, 1000.1] * 500, 1000) == pytest.approx([0.1], rel=1e-3)


def test_long_arrays(fastest):
    total = np.zeros(1, "f4")
    fastest.call("32f_accumulator_s32f", total, np.full(2**27, 0.1, "f4"), 2**27)
    assert total[0] == pytest.approx(13421773, rel=1e-6)
    assert call(fastest, "32f_index_max_32u", peaks(20_000_100, 20_000_001)) == [20_000_001]


def test_rotator_and_detector_carry_their_state(argand):
    phase, step, x = np.ones(1, "c8"), np.exp([0.1j]).astype("c8"), np.ones(77, "c8")
    for _ in range(1000):
        argand.call("32fc_s32fc_x2_rotator_32fc", x.copy(), x, step[0], phase, 77)
    assert abs(abs(phase[0]) - 1) < 1e-7
    assert abs(phase[0] - np.exp(77_000j * np.angle(step.astype("c16")[0]))) < 1e-5
    last, phases = np.zeros(1, "f4"), np.arange(50, dtype="f4")
    argand.call("32f_s32f_32f_fm_detect_32f", phases, phases, np.float32(3), last, 50)
    assert last[0] == 49


@pytest.mark.parametrize("n", [3, 23, 4099])
def test_narrowing_in_place(argand, n):
    x = np.arange(n, dtype="f4")
    argand.call("32f_s32f_convert_16i", x, x, 1, n)
    np.testing.assert_array_equal(x.view("i2")[:n], np.arange(n))
