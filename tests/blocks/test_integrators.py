import numpy as np
import pytest
from graphs import Rig, assert_close, noise, run

from argand.gnuradio import FxCorrelator, Spectrum

X, Y = noise(20_003, 1), noise(20_003, 2)
CUTS = [1, 70, 700, 9000, 9001]


def hann(size):
    return np.hanning(size + 1)[:-1]


def transforms(x, window, hop):
    segments = np.lib.stride_tricks.sliding_window_view(x.astype(complex), len(window))[::hop]
    return np.fft.fftshift(np.fft.fft(segments * window), axes=-1)


def powers(x, window, hop):
    return np.abs(transforms(x, window, hop) / window.sum()) ** 2


def in_rows(segments, average):
    return segments[: len(segments) // average * average].reshape(-1, average, *segments.shape[1:])


def cross_powers(streams, channels, average):
    spectra = np.stack([transforms(x, hann(channels), channels) for x in streams], axis=-1)
    return in_rows(spectra[..., None] * spectra[..., None, :].conj(), average).mean(axis=1)


@pytest.mark.parametrize(("size", "overlap", "average"), [(64, 0, 1), (100, 75, 7), (32, 0, 200)])
@pytest.mark.parametrize(("buffer", "most_items"), [(2**18, None), (300, 2)])
@pytest.mark.parametrize("max_hold", [False, True])
def test_spectra_are_welchs(size, overlap, average, buffer, most_items, max_hold):
    block = Spectrum(size, overlap, average=average, max_hold=max_hold, buffer=buffer)
    rows = in_rows(powers(X, hann(size), size - overlap), average)
    found = run(block, X, cuts=CUTS, most_items=most_items).output()
    assert_close(found, rows.max(axis=1) if max_hold else rows.mean(axis=1))


def test_a_tone_reads_0_db_at_its_frequency():
    block = Spectrum(64, average=3, sample_rate=640, decibels=True)
    (row,) = run(block, np.exp(-2j * np.pi * 50 / 640 * np.arange(200)), cuts=[5]).output()
    assert block.frequencies()[row.argmax()] == -50
    assert row.max() == pytest.approx(0, abs=1e-4)


@pytest.mark.parametrize(
    "make",
    [lambda: Spectrum(64, average=5, buffer=999), lambda: FxCorrelator(64, inputs=1, average=5, buffer=999)],
)
def test_a_tag_goes_to_the_row_that_has_its_sample(make):
    places = [0, 319, 320, 700, 9279, 9280]
    rig = run(make(), X, cuts=CUTS, tags=[(place, "mark", place) for place in places])
    assert rig.tags("mark") == [(place // 320, place) for place in places]


def test_a_spectrum_takes_a_new_average_and_window():
    rig = Rig(Spectrum(32, average=10), tags=[(32 * 19, "mark", 0)]).feed(X[: 32 * 12])
    rig.command({"average": 4, "window": np.ones(32)}).feed(X[32 * 12 : 32 * 22]).end()
    segments = np.concatenate([powers(X, hann(32), 32)[:12], powers(X, np.ones(32), 32)[12:22]])
    assert_close(rig.output(), [row.mean(axis=0) for row in np.split(segments, [10, 14, 18])])
    assert rig.tags("mark") == [(3, 0)]


@pytest.mark.parametrize(("average", "buffer"), [(1, 2**18), (37, 2**18), (37, 200)])
@pytest.mark.parametrize("triangle", [False, True])
def test_cross_powers_are_means(average, buffer, triangle):
    streams = [X, Y, X + Y]
    block = FxCorrelator(48, inputs=3, average=average, triangle=triangle, buffer=buffer)
    expected = cross_powers(streams, 48, average)
    expected = expected[..., *np.tril_indices(3)] if triangle else expected
    assert_close(run(block, *streams, cuts=CUTS).output(), expected.reshape(len(expected), -1))


def test_new_delays_and_gains_start_with_an_integration():
    late = np.roll(X, 5)
    rig = Rig(FxCorrelator(32, average=100)).feed(X[:4000], late[:4000])
    found = rig.command({"delays": [0, 5], "gains": [1, 2j]}).feed(X[4000:], late[4000:]).end().output()
    expected = np.concatenate([cross_powers([X, late], 32, 100)[:2], cross_powers([X, 2j * X], 32, 100)[2:]])
    assert_close(found, expected.reshape(len(expected), -1))


def test_a_polyphase_bank_keeps_its_level_through_a_change():
    tone = np.ones(3400, np.complex64)
    rig = Rig(FxCorrelator(32, inputs=1, average=20, taps=4)).feed(tone[:1000])
    levels = np.abs(rig.command({"gains": [2]}).feed(tone[1000:]).end().output()).max(axis=1)
    assert levels / levels[0] == pytest.approx([1, 1, 4, 4, 4], rel=1e-5)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Spectrum(64, 64), "`overlap`"),
        (lambda: Spectrum(64, average=0), "`average`"),
        (lambda: Spectrum(64).set_window("square"), "window"),
        (lambda: Spectrum(64, window=np.ones(63)), "window"),
        (lambda: FxCorrelator(64, delays=[0, 1, 2]), "delays"),
        (lambda: FxCorrelator(64).set_gains([1]), "gains"),
        (lambda: FxCorrelator(2**20, inputs=100), "the most is"),
    ],
)
def test_misuse_is_refused_before_the_flowgraph_runs(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
