"""solvers.py [FILTER]: the batched solvers, from Python, beside numpy.linalg. Run it with one BLAS thread."""

import sys
from functools import partial

import numpy as np
from rows import is_wanted, print_rows, rounds_of

import argand

FAMILY, NUMPY, MATRICES, ROWS = "Solvers from Python", f"NumPy {np.__version__}", 4096, 8


def main() -> None:
    random = np.random.default_rng(1)
    for dtype in ("complex64", "complex128"):
        x = random.standard_normal((MATRICES, ROWS, 4 * ROWS)).view("c16").astype(dtype)
        general, b, definite = x[..., :ROWS].copy(), x[..., -1:].copy(), x @ x.conj().swapaxes(1, 2)
        for name, ours, theirs, arguments in (
            ("solve", argand.solve, np.linalg.solve, (general, b)),
            (
                "solve, positive definite",
                partial(argand.solve, positive_definite=True),
                np.linalg.solve,
                (definite, b),
            ),
            ("cholesky", argand.cholesky, np.linalg.cholesky, (definite,)),
            ("matrix_inverse", argand.matrix_inverse, np.linalg.inv, (general,)),
            ("eigh", argand.eigh, np.linalg.eigh, (definite,)),
        ):
            case = f"{name}, {dtype}, {ROWS} rows"
            if is_wanted(FAMILY, case, "".join(sys.argv[1:])):
                peers = {(NUMPY, f"linalg.{theirs.__name__}"): partial(theirs, *arguments)}
                print_rows(FAMILY, case, MATRICES, *rounds_of(partial(ours, *arguments), peers, 9))


if __name__ == "__main__":
    main()
