"""codes.py [FILTER]: the Python package's polynomials and codes, on one thread, as CSV rows."""

import sys

import numpy as np
from rows import Work, is_wanted, print_rows, seconds_of

import argand

FAMILY = "Codes from Python"
WANTED = sys.argv[1] if sys.argv[1:] else ""
random = np.random.default_rng(1)


def run(case: str, size: int, work: Work) -> None:
    if is_wanted(FAMILY, case, WANTED):
        calls = int(2e-3 / max(seconds_of(work), 1e-6)) + 1
        print_rows(FAMILY, case, size, [seconds_of(work, calls) for _ in range(5)], {})


def time_polynomials(n: int) -> None:
    a, b, modulus = random.integers(0, 2**64, (3, n), "u8")
    product = argand.polynomial_multiply(a, b)
    run("polynomial_multiply", n, lambda: argand.polynomial_multiply(a, b))
    if n <= 2**16:
        run("polynomial_divide", n, lambda: argand.polynomial_divide(product, modulus))
        run("polynomial_gcd", n, lambda: argand.polynomial_gcd(a, b))


def time_erasure_code(size: int) -> None:
    code, shards = argand.ErasureCode(10, 4), random.integers(0, 256, (14, size), "u1")
    run("ErasureCode 10+4 encode", size, lambda: code.encode(shards[:10], out=shards[10:]))
    run("ErasureCode 10+4 recover 4", size, lambda: code.recover(shards, [1, 4, 5, 8]))


def time_reed_solomon(count: int) -> None:
    code = argand.ReedSolomon.ccsds()
    words = code.encode(random.integers(0, 256, (count, 223), "u1"))
    run("ReedSolomon CCSDS decode, clean", count, lambda: code.decode(words))
    for word in words:
        word[random.choice(255, 16, replace=False)] ^= random.integers(1, 256, 16, "u1")
    run("ReedSolomon CCSDS decode, 16 errors", count, lambda: code.decode(words))


def time_viterbi(bits: int) -> None:
    code = argand.ConvolutionalCode.ccsds()
    soft = random.integers(-128, 128, code.encoded_size(bits), "i1")
    run("Viterbi K=7 block", bits, lambda: code.decode(soft))


for words in (4, 2**8, 2**12, 2**16, 2**20):
    time_polynomials(words)
for size in (2**10, 2**20):
    time_erasure_code(size)
for count in (1, 1024):
    time_reed_solomon(count)
time_viterbi(8192)
