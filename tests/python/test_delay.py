"""find_delay on signals with known delays, and cross_ambiguity against its formula in double precision."""

import numpy as np
import pytest

import argand


def gaussian(random, size):
    return random.standard_normal(2 * size).view("c16")


def delayed_pair(random, size, delay, band=1.0, shift=0.0):
    """Band-limited noise of unit power, as (later, earlier). Both are cut from a longer signal."""
    frequencies = np.fft.fftfreq(2 * size)
    spectrum = gaussian(random, 2 * size) * (np.abs(frequencies) <= band / 2) * np.sqrt(size / band)
    later, earlier = (np.fft.ifft(spectrum * np.exp(-2j * np.pi * frequencies * d))[:size] for d in (delay, 0))
    return (later * np.exp(2j * np.pi * shift * np.arange(size))).astype("c8"), earlier.astype("c8")


def ambiguity(x, y, max_lag, frequencies):
    size = 2 ** int(len(x) + len(y) + max_lag).bit_length()
    shifted = y * np.exp(2j * np.pi * np.outer(frequencies, np.arange(len(y))))
    sums = np.fft.ifft(np.fft.fft(x.astype("c16"), size) * np.fft.fft(shifted, size).conj())
    return sums[:, np.arange(-max_lag, max_lag + 1)]


def assert_is_ambiguity(x, y, max_lag, frequencies, rows):
    result = argand.cross_ambiguity(x, y, max_lag, frequencies)
    error = np.abs(result[rows] - ambiguity(x, y, max_lag, frequencies[rows])).max()
    assert error <= 1e-5 * np.linalg.norm(x) * np.linalg.norm(y), (len(x), len(y), max_lag, frequencies)
    return result


def test_ambiguity_of_any_shape(random):
    for trial in range(150):
        x_size, y_size, max_lag, count = (int(high ** random.random()) for high in (6000, 6000, 3000, 400))
        y_size = x_size if trial % 3 else y_size
        step = random.choice(
            [2.0 ** -random.integers(3, 16), 1 / random.integers(2, 9000), 1e-5 ** random.random()]
        )
        frequencies = random.choice([0, random.normal()]) + step * (np.arange(count) - count // 2)
        if trial % 5 == 0:
            random.shuffle(frequencies)
        # Two tones put all of the bound in one row.
        tone = np.exp(2j * np.pi * frequencies[-1] * np.arange(x_size))
        x, y = (tone, np.ones(y_size)) if trial % 2 else (gaussian(random, x_size), gaussian(random, y_size))
        assert_is_ambiguity(x.astype("c8"), y.astype("c8"), max_lag - 1, frequencies, [0, count // 3, -1])


@pytest.mark.parametrize("step", [2**-18, 1.3e-6, 0.01])
def test_ambiguity_of_long_signals_is_the_same_on_threads(random, step):
    x, y = delayed_pair(random, 2**17, 12, shift=20 * step)
    frequencies = np.arange(-40, 41) * step
    result = assert_is_ambiguity(x, y, 50, frequencies, [0, 60])
    assert np.unravel_index(np.abs(result).argmax(), result.shape) == (60, 62)
    assert np.array_equal(argand.cross_ambiguity(x, y, 50, frequencies, threads=3), result)


def test_ambiguity_that_takes_several_strips_of_lags(random):
    x, y = delayed_pair(random, 2**16, 600)
    frequencies = np.arange(-2100, 2101) / 2**16
    assert_is_ambiguity(x, y, 600, frequencies, [0, 2100])


def test_ambiguity_takes_any_samples_and_a_rate(random):
    x, y = random.integers(-128, 128, (500, 2), dtype="i1"), random.standard_normal(400, "f4")
    out = np.empty((2, 11), "c8")
    assert argand.cross_ambiguity(x, y, 5, [-100, 250], 1000, out=out) is out
    np.testing.assert_allclose(out, ambiguity((x[:, 0] + 1j * x[:, 1]) / 128, y, 5, [-0.1, 0.25]), atol=1e-3)
    assert argand.cross_ambiguity(x, y, 5, []).shape == (0, 11)


@pytest.mark.parametrize(("band", "tolerance"), [(1, 0.003), (0.5, 0.003), (0.1, 0.01), (0.01, 0.5)])
@pytest.mark.parametrize("real", [False, True])
def test_fractional_delays(random, band, tolerance, real):
    for delay in (0, 0.5, -17.25, 3.1, 99.9):
        x, y = delayed_pair(random, 2**15, delay, band)
        found = argand.find_delay(-x.real, y.real, 120) if real else argand.find_delay(x * 1j, y, 120)
        assert found.delay == pytest.approx(delay, abs=tolerance)
        assert 0.995 < found.coherence <= 1
        assert found.phase == pytest.approx(np.pi if real else np.pi / 2, abs=0.01)
        assert found.stands_out


def test_a_real_band_pass_signal_keeps_to_the_right_cycle(random):
    frequencies = np.fft.rfftfreq(2**14)
    spectrum = gaussian(random, len(frequencies)) * (np.abs(frequencies - 0.3) < 0.08)
    for delay in np.arange(5, 6, 0.1):
        x, y = (np.fft.irfft(spectrum * np.exp(-2j * np.pi * frequencies * d)).astype("f4") for d in (delay, 0))
        assert argand.find_delay(x, y, 50).delay == pytest.approx(delay, abs=0.01)


def test_coherence_is_the_share_that_is_common(random, noise):
    x, y = delayed_pair(random, 2**16, -7.4)
    found = argand.find_delay(x + 2 * noise(len(x)), y + 2 * noise(len(y)), 100)
    assert found.coherence == pytest.approx(1 / 9, abs=0.01)
    assert found.delay == pytest.approx(-7.4, abs=0.05)
    assert found.peak_to_noise_db == pytest.approx(10 * np.log10(2**16 / 81), abs=1.5)
    template = argand.find_delay(y, y[5000:5300], 6000)
    assert (template.delay, template.coherence) == pytest.approx((5000, 1), abs=0.05)


@pytest.mark.parametrize("real", [False, True])
def test_whitening_sees_past_a_common_tone(random, real):
    tone = (30 * np.exp(0.7j * np.arange(20_000))).astype("c8")
    x, y = ((signal + tone).real if real else signal + tone for signal in delayed_pair(random, 20_000, 31.3))
    assert not argand.find_delay(x, y, 100).stands_out
    found = argand.find_delay(x, y, 100, whiten=True)
    assert found.stands_out
    assert found.delay == pytest.approx(31.3, abs=0.02)


@pytest.mark.parametrize("hertz", [0, -123.4, 499.0])
def test_frequency_shifts(random, noise, hertz):
    x, y = delayed_pair(random, 30_000, 40.6, 0.8, hertz / 48e3)
    found = argand.find_delay(x + noise(len(x)), y, 300, max_shift=500, sample_rate=48e3, threads=2)
    assert (found.delay, found.frequency_shift) == pytest.approx((40.6, hertz), abs=0.03)
    assert found.coherence == pytest.approx(3**-0.5, abs=0.02)


def test_real_signals_have_a_signed_shift(random):
    frequencies = np.fft.fftfreq(2**14)
    spectrum = gaussian(random, 2**14) * (np.abs(frequencies - 0.25) < 0.2)
    x = np.fft.ifft(spectrum * np.exp(-2j * np.pi * frequencies * 9.7)) * np.exp(
        -0.004j * np.pi * np.arange(2**14)
    )
    found = argand.find_delay(x.real.astype("f4"), np.fft.ifft(spectrum).real.astype("f4"), 20, max_shift=0.01)
    assert found.delay == pytest.approx(9.7, abs=0.02)
    assert found.frequency_shift == pytest.approx(-0.002, abs=1e-6)


@pytest.mark.parametrize("band", [1, 0.1, 0.01])
def test_unrelated_signals_have_no_peak(random, band):
    for trial in range(24):
        x, y = (delayed_pair(random, 4096, 0, band)[0] + (trial % 3 == 0) for _ in range(2))
        x, y = (x.real, y.real) if trial % 2 else (x, y)
        for options in ({}, {"whiten": True}, {"max_shift": 0.005}):
            assert not argand.find_delay(x, y, [10, 4095][trial % 8 == 0], **options).stands_out


@pytest.mark.parametrize("options", [{}, {"whiten": True}, {"max_shift": 0.1}])
def test_silence_nan_and_single_samples(noise, options):
    for bad in (np.zeros(100, "c8"), np.append(noise(99), np.complex64("nan"))):
        found = argand.find_delay(bad, noise(100), 10, **options)
        assert np.isnan(found.delay)
        assert not found.stands_out
    for size in (1, 2, 3):
        found = argand.find_delay(noise(size), noise(1), 10, **options)
        assert -1 < found.delay < size
        assert not found.stands_out


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: argand.find_delay(x[:0], x, 1), ValueError, "`x` is empty"),
        (lambda x: argand.find_delay(x, x, -1), ValueError, "max_lag"),
        (lambda x: argand.find_delay(x, x, 1, max_shift=0.6), ValueError, "max_shift"),
        (lambda x: argand.find_delay(x, x, 1, sample_rate=0), ValueError, "sample_rate"),
        (lambda x: argand.find_delay(x, x, 2**24, max_shift=0.5), ValueError, r"2\^34 cells"),
        (lambda x: argand.find_delay(x.astype("c16"), x, 1), TypeError, "astype"),
        (lambda x: argand.cross_ambiguity(x, x, 1, [np.nan]), ValueError, "finite"),
        (lambda x: argand.cross_ambiguity(x, x, 1, [1j]), TypeError, "real"),
        (lambda x: argand.cross_ambiguity(x, x, 1, 0.1), ValueError, "one dimension"),
    ],
)
def test_misuse_is_named(noise, call, error, message):
    with pytest.raises(error, match=message):
        call(noise(1000))


@pytest.mark.parametrize("scales", [(1e-30, 1), (1e18, 1e-10)])
def test_coherence_where_an_energy_leaves_the_float_range(noise, scales):
    y = noise(8192)
    found = argand.find_delay(np.roll(y, 17) * np.float32(scales[0]), y * np.float32(scales[1]), 100)
    assert found.coherence == pytest.approx(1, abs=1e-3)
