"""Long polynomials, codes and scramblers, against Python's integers and NumPy."""

import itertools
import pickle
import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import argand

DOCS = Path(__file__).parents[2] / "docs"


def number(words):
    return int.from_bytes(np.asarray(words, "<u8").tobytes(), "little")


def times(a, b):
    product = 0
    for i in range(b.bit_length()):
        product ^= (a << i) * (b >> i & 1)
    return product


def divided(a, b):
    quotient = 0
    while (shift := a.bit_length() - b.bit_length()) >= 0:
        quotient, a = quotient | 1 << shift, a ^ b << shift
    return quotient, a


@pytest.fixture
def words(random):
    return lambda *shape: random.integers(0, 2**64, shape, "u8")


@pytest.mark.parametrize("device", [None, "opencl"])
def test_products_broadcast(words, device):
    a, b = words(3, 1, 10)[..., ::2], words(2, 19)
    products = argand.polynomial_multiply(a, b, device=device)
    assert (products.shape, products.dtype) == ((3, 2, 24), np.uint64)
    for i, j in np.ndindex(3, 2):
        assert number(products[i, j]) == times(number(a[i, 0]), number(b[j]))
    assert_array_equal(argand.polynomial_square(b, device=device), argand.polynomial_multiply(b, b))
    assert argand.polynomial_multiply(a[:0], b, device=device).shape == (0, 2, 24)


def test_results_stay_on_the_device(words, random):
    a, b, data = words(4, 5), words(3), random.integers(0, 256, (3, 100), "u1")
    products = argand.polynomial_multiply(argand.to_device(a, "opencl"), b)
    parity = argand.ErasureCode(3, 5).encode(argand.to_device(data, "opencl"))
    assert type(products) is type(parity) is argand.DeviceArray
    assert_array_equal(products.to_host(), argand.polynomial_multiply(a, b))
    assert_array_equal(parity.to_host(), argand.ErasureCode(3, 5).encode(data))
    with pytest.raises(argand.DeviceError, match="CPU-only"):
        argand.polynomial_gcd(products, b)


def test_division_and_divisors(words):
    a, b, modulus = words(4, 7), words(3), words(2) >> np.uint64(5)
    quotients, remainders = argand.polynomial_divide(a, modulus)
    reduced = argand.polynomial_multiply_mod(a, b, modulus)
    divisors = argand.polynomial_gcd(
        argand.polynomial_multiply(a, modulus), argand.polynomial_multiply(b, modulus)
    )
    for i, row in enumerate(map(number, a)):
        assert (number(quotients[i]), number(remainders[i])) == divided(row, number(modulus))
        assert number(reduced[i]) == divided(times(row, number(b)), number(modulus))[1]
        first, second = row, number(b)
        while second:
            first, second = second, divided(first, second)[1]
        assert number(divisors[i]) == times(first, number(modulus))
    assert argand.polynomial_degree([[0, 0], [1, 2**63]]).tolist() == [-1, 127]
    assert argand.polynomial_degree([]) == -1


def test_an_output_may_be_strided_or_hold_an_input(words):
    memory = words(8)
    expected = argand.polynomial_multiply(memory[:4], memory[4:])
    assert_array_equal(
        argand.polynomial_multiply(memory[:4], memory[4:], out=np.empty(16, "u8")[::2]), expected
    )
    assert argand.polynomial_multiply(memory[:4], memory[4:], out=memory) is memory
    assert_array_equal(memory, expected)


def test_shards_are_mended_in_place_in_any_layout(random):
    code, data = argand.ErasureCode(3, 2), random.integers(0, 256, (3, 50), "u1")
    stored = np.vstack([data, code.encode(data)])
    assert_array_equal(code.encode([bytes(row) for row in data]), stored[3:])
    for missing in itertools.combinations(range(5), 2):
        damaged = stored.copy()
        damaged[list(missing)] = 0
        buffers = [bytearray(row) if i in missing else bytes(row) for i, row in enumerate(damaged)]
        for shards in (np.asfortranarray(damaged), buffers, damaged):
            assert code.recover(shards, missing) is shards
            assert [bytes(row) for row in shards] == [bytes(row) for row in stored]


def test_reed_solomon_keeps_the_leading_axes(random):
    code, data = argand.ReedSolomon(20, 14), random.integers(0, 256, (2, 3, 14), "u1")
    words = code.encode(data)
    words[0, 1, :3] ^= 1
    words[1, 2, :6] ^= 1
    decoded, corrected = code.decode(words)
    assert corrected.tolist() == [[0, 3, 0], [0, 0, -1]]
    assert_array_equal(decoded[1, 2], words[1, 2, :14])
    for erasures in (np.arange(20) < 6, range(6), np.broadcast_to(np.arange(20) < 6, words.shape)):
        decoded, corrected = code.decode(words, erasures)
        assert_array_equal(decoded, data)
        assert corrected.tolist() == [[0, 3, 0], [0, 0, 6]]
    assert code.decode(bytes(words[0, 1]))[1] == 3
    assert argand.ReedSolomon.ccsds(5).decode(np.zeros((2, 1275), "u1"))[1].shape == (2, 5)


def test_convolutional_blocks_and_streams(random):
    code, bits = argand.ConvolutionalCode(7, [0o171, 0o133]), random.integers(0, 2, (2, 3000)).astype(bool)
    symbols = code.encode(bits)
    assert_array_equal(symbols[1, 1::2], np.convolve(bits[1], [1, 0, 1, 1, 0, 1, 1]) % 2)
    soft = np.round(40 * (2.0 * symbols - 1) + random.normal(0, 20, symbols.shape)).clip(-127, 127).astype(int)
    assert_array_equal(code.decode(soft, threads=2), bits)
    encoder, decoder = argand.ConvolutionalEncoder(code), argand.ViterbiDecoder(code)
    assert_array_equal(
        np.concatenate([*map(encoder.process, np.array_split(bits[0], 7)), encoder.flush()]), symbols[0]
    )
    assert_array_equal(
        np.concatenate([*map(decoder.process, np.array_split(soft[0], 7)), decoder.flush(True)]), bits[0]
    )
    by_rows = argand.ConvolutionalCode(7, code.polynomials, [[1, 0, 1], [1, 1, 0]])
    assert by_rows.puncturing == argand.ConvolutionalCode.ccsds("3/4").puncturing


def test_scramblers(random):
    x, lfsr = random.integers(0, 256, 300, "u1"), argand.Lfsr.ccsds()
    sequence = lfsr.generate(300)
    assert bytes(sequence[:4]).hex() == "ff480ec0"
    lfsr.reset()
    lfsr.jump(8 * 100)
    assert_array_equal(lfsr.process(x[100:]), (x ^ sequence)[100:])
    line = argand.Scrambler(0x21001, order="lsb_first").process(x)
    bits = np.convolve(np.unpackbits(line, bitorder="little"), [0x21001 >> i & 1 for i in range(18)]) % 2
    assert_array_equal(np.packbits(bits[:2400], bitorder="little"), x)
    assert argand.Descrambler(0x21001, order="lsb_first").process(line, out=line) is line
    assert_array_equal(line, x)


def test_a_decoder_refuses_an_impossible_state():
    decoder = argand.ViterbiDecoder(argand.ConvolutionalCode.ccsds())
    decoder.process([1] * 99)
    before = pickle.dumps(decoder)
    for change in (
        {"position": 3},
        {"pending": np.zeros(2, "i1")},
        {"metrics": np.zeros(3, "i2")},
        {"depth": 1},
    ):
        with pytest.raises(ValueError, match="ViterbiDecoder"):
            decoder.__setstate__(decoder.__getstate__() | change)
    assert pickle.dumps(decoder) == before


RS, CONVOLUTIONAL, ERASURE = (
    argand.ReedSolomon(7, 3, 0xB),
    argand.ConvolutionalCode(3, [7, 5]),
    argand.ErasureCode(2, 1),
)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: argand.polynomial_multiply([1.5], [1]), TypeError, "`a` must be uint64"),
        (lambda: argand.polynomial_multiply([1], [-1]), ValueError, "`b` has a value that is negative"),
        (lambda: argand.polynomial_multiply(3, [1]), ValueError, "not a single number"),
        (lambda: argand.polynomial_gcd([[1]] * 2, [[1]] * 3), ValueError, "shapes don't match"),
        (lambda: argand.polynomial_divide([1], [0]), ValueError, "`divisor` is 0"),
        (lambda: argand.polynomial_square([1], out=np.empty(3, "u8")), ValueError, r"shape \(2,\)"),
        (lambda: argand.ErasureCode(250, 7), ValueError, "256 shards"),
        (lambda: ERASURE.encode(np.zeros((4, 2), "u1")), ValueError, r"shape \(2, bytes\)"),
        (lambda: ERASURE.recover(np.zeros((3, 2), "u1"), [0, 1]), ValueError, "2 shards are missing"),
        (lambda: ERASURE.recover(np.zeros((3, 2), "i8"), [0]), TypeError, "uint8"),
        (lambda: ERASURE.recover([b"a", b"b", b"c"], [1]), ValueError, r"`shards\[1\]` is read-only"),
        (lambda: ERASURE.recover([[1], [2], [3]], [1]), TypeError, r"`shards\[1\]` must be an array"),
        (lambda: argand.ReedSolomon(255, 223, 0x11B), ValueError, "isn't primitive"),
        (lambda: RS.encode([1, 2, 3, 4, 5, 6]), ValueError, "last axis of 3"),
        (lambda: RS.encode([1, 2, 256]), ValueError, "too large for uint8"),
        (lambda: RS.decode([0] * 7, [0, 0, 1, 0, 0, 0, 0]), ValueError, "boolean mask"),
        (lambda: RS.decode([0] * 7, [7]), ValueError, "from 0 to 6"),
        (lambda: RS.decode([0] * 7, [True] * 6), ValueError, "`erasures` has the shape"),
        (lambda: CONVOLUTIONAL.decode(np.zeros(8)), TypeError, "`soft` must be int8"),
        (lambda: CONVOLUTIONAL.decode(np.full(8, 255, "u1")), ValueError, "int8 can't hold"),
        (lambda: CONVOLUTIONAL.decode([1] * 7), ValueError, "no block has 7 symbols"),
        (lambda: argand.ConvolutionalCode(3, 7), TypeError, "`polynomials` must be a list"),
        (lambda: argand.ViterbiDecoder(7), TypeError, "`code` must be a ConvolutionalCode"),
        (lambda: argand.Lfsr(0x91, 0), ValueError, "only zeros"),
        (lambda: argand.Scrambler(0x91, order="big"), ValueError, "`order`"),
    ],
)
def test_misuse_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.parametrize(
    "page", ["polynomials", "erasure-code", "reed-solomon", "convolutional-codes", "scramblers"]
)
def test_the_pages_code_runs(page):
    blocks = re.findall(r"```python\n(.*?)```", (DOCS / f"{page}.md").read_text(), re.DOTALL)
    assert blocks
    exec("\n".join(blocks), {})
