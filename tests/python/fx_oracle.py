"""An FX correlator in double precision, for the tests of the package and of the command."""

import numpy as np


def hann(size):
    return 0.5 - 0.5 * np.cos(2 * np.pi * np.arange(size) / size)


def numpy_fx(x, size, weights=None, flags=None):
    """The sums and the counts of (time, input)."""
    weights = hann(size) if weights is None else np.float64(weights)
    starts = np.arange(0, len(x) - len(weights) + 1, size)
    times = starts[:, None] + np.arange(len(weights))
    frames = (x[times] * weights[:, None]).reshape(len(starts), -1, size, x.shape[1]).sum(axis=1)
    spectra = (
        np.fft.fftshift(np.fft.fft(frames, axis=1), axes=1)
        if np.iscomplexobj(x)
        else np.fft.rfft(frames, axis=1)
    )
    good = np.ones((len(starts), x.shape[1]), int) if flags is None else 1 - flags[times].any(axis=1)
    spectra = np.where(good[:, None], spectra, 0)
    return np.einsum("sci,scj->cij", spectra, spectra.conj()), good.T @ good


def assert_fx_close(got, exact):
    assert got.shape == exact.shape
    powers = np.einsum("cii->ci", exact).real
    assert (np.sum(abs(got - exact) ** 2, axis=0) <= 1e-10 * powers.T @ powers).all()
