import numpy as np
import pytest
from library import guarded


def encoded(bits):
    if len(bits) == 1:
        return bits
    return np.concatenate([encoded(bits[::2] ^ bits[1::2]), encoded(bits[1::2])])


@pytest.mark.parametrize("order", range(11))
def test_polar_encoders(argand, order, random):
    n = 2**order
    bits = random.integers(0, 2, n, "u1")
    frame = guarded(np.zeros(n, "u1"))
    argand.call("8u_x2_encodeframepolar_8u", frame, guarded(bits), n)
    np.testing.assert_array_equal(frame, encoded(bits))
    is_frozen = random.choice([0, 255], n).astype("u1")
    frame[:] = 9
    frozen, information = guarded(bits[is_frozen != 0]), guarded(bits[is_frozen == 0])
    argand.call("8u_x3_encodepolar_8u_x2", frame, guarded(bits * 0), guarded(is_frozen), frozen, information, n)
    np.testing.assert_array_equal(frame, encoded(bits))


@pytest.mark.parametrize("order", [1, 2, 4, 8])
def test_polar_decoder_recovers_the_bits_as_stock_does(argand, stock, order, random):
    n = 2**order
    bits = random.integers(0, 2, n, "u1")
    channel = (1 - 2.0 * encoded(bits)) * random.uniform(0.1, 3, n)
    histories = []
    for library in (argand, stock):
        llrs = guarded(np.concatenate([np.zeros(order * n), channel]).astype("f4"))
        decided = guarded(np.zeros((order + 1) * n, "u1"), None if library is argand else 0)
        history = []
        for i in range(n):
            library.call("32f_8u_polarbutterfly_32f", llrs, decided, order, 0, i, i)
            decided[i] = llrs[i] < 0
            history.append(llrs.copy())
        np.testing.assert_array_equal(decided[:n], bits)
        histories.append(history)
    np.testing.assert_array_equal(*histories)


def viterbi(library, start, symbols, branches):
    steps = len(symbols) // 2
    state = [guarded(start * 0), guarded(start), guarded(np.full(8 * steps, 0x55, "u1"))]
    library.call("8u_x4_conv_k7_r2_8u", *state[:2], guarded(symbols), state[2], steps - 6, 6, guarded(branches))
    return state


def parities(words):
    return np.array([int(word).bit_count() % 2 for word in words], "u1")


BRANCHES = 255 * np.concatenate([parities(2 * np.arange(32) & polynomial) for polynomial in (79, 109)])


def test_viterbi_corrects_hard_symbols(argand, random):
    bits = np.append(random.integers(0, 2, 200), [0] * 6)
    registers = np.convolve(bits, 2 ** np.arange(7))[: len(bits)]
    symbols = 255 * np.stack([parities(registers & 79), parities(registers & 109)], 1).ravel()
    symbols[5::40] ^= 255
    decisions = viterbi(argand, np.array([0] + [63] * 63, "u1"), symbols, BRANCHES)[2]
    state, decoded = 0, []
    for step in np.unpackbits(decisions, bitorder="little").reshape(-1, 64)[::-1]:
        decoded.insert(0, state & 1)
        state = state >> 1 | int(step[state]) << 5
    np.testing.assert_array_equal(decoded, bits)


@pytest.mark.parametrize("steps", [7, 8, 201])
def test_viterbi_is_stocks_to_the_bit(argand, stock, steps, random):
    if not stock.has("32f_sincos_32f_x2"):
        pytest.skip("VOLK before 3.3 scales and renormalises its metrics in other ways")
    arguments = random.integers(0, 256, 64, "u1"), random.integers(0, 256, 2 * steps, "u1"), BRANCHES
    for ours, theirs in zip(viterbi(argand, *arguments), viterbi(stock, *arguments), strict=True):
        np.testing.assert_array_equal(ours, theirs)


def test_branch_4_state_8(argand, stock, random):
    x, c, d, scalars = (guarded(random.integers(-32768, 32768, n, "i2")) for n in (8, 32, 32, 8))
    states = random.integers(0, 8, 32)
    places = guarded(np.stack([2 * states, 2 * states + 1], 1).astype("u1").ravel())
    pointers = places.ctypes.data + 16 * np.arange(4, dtype="u8")
    biases = np.repeat([1, 0, 1, 0], 8) * scalars[0] + np.repeat([1, 1, 0, 0], 8) * scalars[1]
    for library in (argand, stock):
        out = guarded(np.zeros(32, "i2"))
        library.call("16i_branch_4_state_8", out, x, pointers, c, d, scalars)
        np.testing.assert_array_equal(
            out, (x[states] + biases + (c & scalars[2]) + (d & scalars[3])).astype("i2")
        )
