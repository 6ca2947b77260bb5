import os
import resource
import subprocess

import dask.array as da
import numpy as np
import pytest
from fx_oracle import assert_fx_close, hann, numpy_fx
from numpy.testing import assert_allclose, assert_array_equal

import argand


@pytest.mark.parametrize("device", [None, "opencl"])
@pytest.mark.parametrize("is_real", [False, True])
@pytest.mark.parametrize("taps", [None, 4])
def test_against_numpy(noise, device, is_real, taps):
    x = noise(5000, 3).real if is_real else noise(5000, 3)
    weights = taps and hann(taps * 48) * np.sinc(np.arange(taps * 48) / 48 - taps / 2)
    assert_fx_close(argand.fx_correlate(x, 48, taps=taps, device=device), numpy_fx(x, 48, weights)[0])


def test_samples_that_are_on_a_device(noise):
    x = noise(999, 2)
    assert_fx_close(argand.fx_correlate(argand.to_device(x, "opencl"), 48), numpy_fx(x, 48)[0])


def test_the_powers_are_the_spectrums(noise):
    x = noise(4096, 2)
    powers = argand.fx_correlate(x, 64)[:, 1, 1].real / 64 / hann(64).sum() ** 2
    assert_allclose(powers, argand.power_spectrum(x[:, 1], 64), rtol=1e-5)


def test_every_type_of_sample(random):
    codes = random.integers(0, 256, (40_001, 3, 2), "u1")
    signed, nibbles = codes.view("i1"), codes[..., 0]
    for x, packing, values in [
        (codes, None, (codes - 127.5) @ [1, 1j] / 128),
        (signed, None, signed @ [1, 1j] / 128),
        (signed.astype("i2"), None, signed @ [1, 1j] / 32768),
        (signed[..., 0], None, signed[..., 0] / 128),
        (codes.view("i2")[..., 0], None, codes.view("i2")[..., 0] / 32768),
        (nibbles, "cu4", ((nibbles >> 4) - 8.0 + 1j * ((nibbles & 15) - 8.0)) / 8),
        (nibbles ^ 0x88, "cs4", ((nibbles >> 4) - 8.0 + 1j * ((nibbles & 15) - 8.0)) / 8),
    ]:
        assert_fx_close(argand.fx_correlate(x, 20, format=packing), numpy_fx(values, 20)[0])


@pytest.mark.parametrize("bits", [1, 2, 4])
@pytest.mark.parametrize("is_complex", [False, True])
def test_packed_codes(random, bits, is_complex):
    data, levels = random.integers(0, 256, 3 * 20_000, "u1"), random.standard_normal(2**bits, "f4")
    values = levels[(data[:, None] >> np.arange(0, 8, bits)) & (2**bits - 1)].ravel()
    correlator = argand.FxCorrelator(16)
    correlator.add_packed(data, levels, 3, real=not is_complex)
    assert_fx_close(
        correlator.result(), numpy_fx((values.view("c8") if is_complex else values).reshape(-1, 3), 16)[0]
    )


def test_flagged_segments_are_left_out_and_counted(noise, random):
    x, flags = noise(3000, 4), random.random((3000, 4)) < 0.01
    flags[:, 2] = True
    x[flags] = np.nan
    correlator = argand.FxCorrelator(32)
    for piece in np.array_split(np.arange(3000), 7):
        correlator.add(x[piece], flags=flags[piece])
    sums, counts = numpy_fx(x, 32, flags=flags)
    assert_fx_close(correlator.result(), sums)
    assert_array_equal(correlator.counts(), counts, strict=True)
    assert_array_equal(correlator.counts(triangle=True), counts[np.tril_indices(4)])
    assert_array_equal(correlator.result(triangle=True), correlator.result()[:, *np.tril_indices(4)])
    assert 0 == counts[0, 2] < counts[0, 1] < counts[0, 0] < correlator.segments() == 93


def test_delay_drift_and_gain_are_taken_out(random):
    """The source is a sum of tones, which can be sampled at any time."""
    delay, rate, carrier, gain = 37.3, 2e-6, 88.7, 0.5 - 2j
    tones, phases = random.uniform(-0.45, 0.45, 200), random.random(200)
    times = np.arange(20_000)[:, None, None]
    late = np.array([[0], [1]]) * (delay + rate * times) / (1 + rate)
    x = (
        np.exp(2j * np.pi * (tones * (times - late) - carrier * late + phases)).sum(axis=-1) * [1, gain]
    ).astype("c8")

    def coherence(**options):
        sums = argand.fx_correlate(x, 128, **options).sum(axis=0)
        return sums[0, 1] / sums[0, 0]

    model = {"delays": [0, delay], "gains": [1, 1 / gain], "carrier": carrier}
    assert coherence(delay_rates=[0, rate], **model) == pytest.approx(1, abs=0.01)
    assert abs(coherence(**model)) < 0.2


def test_integrations_and_merging(noise):
    x = noise(64 * 9, 2)
    correlator, total = argand.FxCorrelator(64, taps=2), argand.FxCorrelator(64, taps=2)
    correlator.add(x[:0])
    assert_array_equal(correlator.frequencies(128, 1000), 1000 + 2 * np.arange(-32, 32))
    first = correlator.until_segments(3)
    for piece, segments in ((x[:first], 3), (x[first:], 5)):
        correlator.add(piece)
        assert correlator.segments() == segments
        total.merge(correlator)
        correlator.clear()
    assert first == 64 * 4
    assert_fx_close(total.result(), argand.fx_correlate(x, 64, taps=2))
    with pytest.raises(ValueError, match="same inputs, size"):
        argand.FxCorrelator(32).merge(total)


@pytest.mark.parametrize(
    "options", [{}, {"taps": 3, "delays": [-70.2, 5, 300.5], "delay_rates": [0.009, 0, -0.009]}]
)
def test_dask_by_time(noise, random, options):
    x, flags = noise(6000, 3), random.random((6000, 3)) < 0.002
    lazy = argand.fx_correlate(da.from_array(x, chunks=((7, 0, 1500, 33, 4460), 2)), 32, flags=flags, **options)
    assert lazy.shape == (32, 3, 3)
    assert_fx_close(lazy.compute(scheduler="sync"), argand.fx_correlate(x, 32, flags=flags, **options))


def test_threads_change_no_bit(noise):
    x = noise(100_000, 5)
    options = {"delays": np.arange(5) / 3, "delay_rates": np.arange(5) * 1e-5}
    assert_array_equal(
        argand.fx_correlate(x, 256, threads=3, **options), argand.fx_correlate(x, 256, **options)
    )


@pytest.mark.skipif("ARGAND_SANITIZED" in os.environ, reason="the sanitizer holds on to freed memory")
def test_memory_does_not_grow(noise):
    def resident_bytes():
        with open("/proc/self/statm") as pages:
            return int(pages.read().split()[1]) * resource.getpagesize()

    x, correlator = noise(100_003, 2), argand.FxCorrelator(256, taps=4, delays=[0, 1000.5])
    sizes = []
    for _ in range(100):
        correlator.add(x, flags=np.arange(len(x)) % 5000 == 0)
        sizes.append(resident_bytes())
    assert sizes[-1] - sizes[9] < 2e6


@pytest.mark.parametrize(
    ("x", "options", "error", "message"),
    [
        (np.ones(99, "c8"), {}, ValueError, r"\(time, input\)"),
        (np.ones((7, 2), "c8"), {}, ValueError, "needs 1 more times"),
        (np.ones((99, 2), "c16"), {}, TypeError, "never narrowed"),
        (np.ones((99, 2), "u1"), {}, TypeError, "real integers must be"),
        (np.ones((99, 2), "c8"), {"delays": [1, 2, 3]}, ValueError, "each of the 2 inputs"),
        (np.ones((99, 2), "c8"), {"delays": [0, np.nan]}, ValueError, "finite"),
        (np.ones((99, 2), "c8"), {"delays": [0, 1e9]}, ValueError, "within 2\\^26"),
        (np.ones((99, 2), "c8"), {"delays": [0, 1j]}, TypeError, "real numbers"),
        (np.ones((99, 2), "c8"), {"delay_rates": [0, 0.5]}, ValueError, "within 0.01"),
        (np.ones((99, 2), "c8"), {"flags": np.zeros(98, bool)}, ValueError, "`flags` must be"),
        (np.ones((99, 2), "c8"), {"window": "square"}, ValueError, "square"),
    ],
)
def test_misuse(x, options, error, message):
    with pytest.raises(error, match=message):
        argand.fx_correlate(x, 8, **options)


def test_a_stream_keeps_its_inputs_and_its_kind(noise):
    correlator = argand.FxCorrelator(8)
    with pytest.raises(ValueError, match="no samples"):
        correlator.result()
    correlator.add(noise(9, 2))
    for other in (noise(9, 3), noise(9, 2).real):
        with pytest.raises(ValueError, match="began with 2 complex inputs"):
            correlator.add(other)


@pytest.mark.skipif("ARGAND_RECORDINGS" not in os.environ, reason="ARGAND_RECORDINGS is not set")
@pytest.mark.parametrize("name", ["sample.dada", "sample.vdif"])
def test_real_recordings(name, tmp_path):
    """The samples are baseband's, whose VDIF levels and DADA units are the command's too."""
    import baseband

    path = f"{os.environ['ARGAND_RECORDINGS']}/{name}"
    with baseband.open(path, "rs") as recording:
        x = recording.read()
    subprocess.run(
        [os.environ["ARGAND_COMMAND"], "correlate", path, "--fft=128", "-o", tmp_path / "sums.npy"], check=True
    )
    exact = numpy_fx(x, 128)[0]
    assert_fx_close(np.load(tmp_path / "sums.npy"), exact)
    assert_fx_close(argand.fx_correlate(x, 128), exact)
