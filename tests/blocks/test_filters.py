import gc

import numpy as np
import pmt
import pytest
from gnuradio import blocks, gr
from graphs import Rig, assert_close, finish, noise, run

from argand.gnuradio import Channelizer, Downconverter, FftFilter, Resampler

X = noise(20_003)
CUTS = [1, 2, 700, 9000, 9001]


def bell(count):
    return np.hanning(count + 2)[1:-1] ** 4


def upfirdn(x, taps, up=1, down=1):
    stuffed = np.zeros(len(x) * up, complex)
    stuffed[::up] = x
    return np.convolve(stuffed, taps)[: len(stuffed) : down]


def mixed(x, frequency):
    return x * np.exp(-2j * np.pi * frequency * np.arange(len(x)))


def channels_of(x, taps, channels, step):
    return np.stack([upfirdn(mixed(x, c / channels), taps, 1, step) for c in range(channels)], axis=-1)


# Each makes a block of some taps, and says in double precision what that gives.
FILTERS = {
    "tuner": (lambda h, **o: Downconverter(0.02, 2, 7, h, **o), lambda x, h: upfirdn(mixed(x, 0.01), h, 1, 7)),
    "up": (lambda h, **o: Resampler(6, 4, h, **o), lambda x, h: upfirdn(x, h, 6, 4)),
    "down": (lambda h, **o: Resampler(2, 5, h, **o), lambda x, h: upfirdn(x, h, 2, 5)),
    "channelizer": (lambda h, **o: Channelizer(6, h, 2, **o), lambda x, h: channels_of(x, h, 6, 3)),
    "fft": (lambda h, **o: FftFilter(h, **o), upfirdn),
    "fft by 7": (lambda h, **o: FftFilter(h, 7, **o), lambda x, h: upfirdn(x, h, 1, 7)),
}  # fmt: skip
each_filter = pytest.mark.parametrize(("make", "oracle"), FILTERS.values(), ids=FILTERS)


@each_filter
@pytest.mark.parametrize(("buffer", "most_items"), [(2**18, None), (500, None), (2**12, 53)])
def test_every_output_comes_however_the_stream_is_cut(make, oracle, buffer, most_items):
    taps = np.random.default_rng(1).standard_normal(301)
    assert_close(run(make(taps, buffer=buffer), X, cuts=CUTS, most_items=most_items).output(), oracle(X, taps))


def test_an_fft_filter_takes_complex_taps():
    assert_close(run(FftFilter(X[:200]), X, cuts=CUTS).output(), upfirdn(X, X[:200]))


def test_outputs_wait_for_room():
    assert_close(run(Resampler(50, 1, bell(99)), X[:40], most_items=7).output(), upfirdn(X[:40], bell(99), 50))


def test_pieces_may_end_with_a_block_or_just_before():
    block = FftFilter(bell(301))
    size = block._processor.block_size()
    assert size > 1
    rig = run(block, X[: 3 * size], cuts=[size, 2 * size - 1], tags=[(size - 1, "mark", 1)])
    assert_close(rig.output(), upfirdn(X[: 3 * size], bell(301)))
    assert rig.tags("mark") == [(size - 1 + 150, 1)]


@pytest.mark.parametrize(
    "make",
    [
        *(lambda make=make: make(bell(121), buffer=3000) for make, _ in FILTERS.values()),
        lambda: Resampler(24, 125),
        lambda: Resampler.with_ratio(1.2345),
    ],
)
def test_a_tag_stays_on_its_pulse(make):
    places = [0, 699, 1403, 3005, 9000, 15_016]
    x = np.zeros_like(X)
    x[places] = 1
    rig = run(make(), x, cuts=CUTS, tags=[(place, "pulse", place) for place in places])
    level = np.abs(rig.output()).reshape(len(rig.output()), -1)[:, 0]
    assert [value for _, value in rig.tags("pulse")] == places
    for offset, _ in rig.tags("pulse"):
        assert level[offset] >= 0.9999 * level[max(0, offset - 40) : offset + 40].max() > 0


def test_a_tag_is_not_put_on_an_output_that_has_gone():
    rig = run(Downconverter(0, 1, 10, [1]), X[:100], cuts=[12], tags=[(12, "mark", 0), (30, "mark", 1)])
    assert rig.tags("mark") == [(2, 0), (3, 1)]


def test_tuning_tags_describe_the_output():
    tags = [(0, "rx_freq", 100e6), (0, "rx_rate", 8000), (8, "rx_freq", "unknown")]
    rig = run(Downconverter(1e3, 8e3, 4, [1]), X[:100], tags=tags)
    assert rig.tags("rx_rate") == [(0, 2000)]
    assert rig.tags("rx_freq") == [(0, 100e6 + 1e3), (2, "unknown")]
    rig = run(Channelizer(8, [1], outputs=[3, -1]), X[:100], tags=tags[:2])
    assert [rig.tags("rx_freq", port) for port in (0, 1)] == [[(0, 100e6 + 3e3)], [(0, 100e6 - 1e3)]]
    assert rig.tags("rx_rate", 1) == [(0, 1000)]


@pytest.mark.parametrize(
    "retune",
    [
        lambda rig: rig.block.set_frequency(-0.2),
        lambda rig: rig.command({"frequency": -0.2}),
        lambda rig: rig.command(pmt.cons(pmt.intern("freq"), pmt.from_double(-0.2))),
    ],
)
def test_retuning_keeps_the_phase_and_is_tagged(retune):
    rig = Rig(Downconverter(0.1, 1, 5, bell(21)), tags=[(0, "rx_freq", 10.0)]).feed(X[:1003])
    retune(rig)
    rig.feed(X[1003:]).end()
    turns = np.cumsum([0, *np.where(np.arange(len(X) - 1) < 1003, 0.1, -0.2)])
    assert_close(rig.output(), upfirdn(X * np.exp(-2j * np.pi * turns), bell(21), 1, 5))
    assert rig.tags("freq") == [(203, -0.2)]
    assert rig.tags("rx_freq") == [(2, 10.1), (203, 9.8)]


@each_filter
@pytest.mark.parametrize("count", [40, 301, 900])
def test_new_taps_go_on_with_the_stream(make, oracle, count):
    old, new = bell(301), np.random.default_rng(2).standard_normal(count)
    x = X[:9000].copy()
    if count > len(old):
        x[:4990] = 0  # The old filter has forgotten these.
    rig = Rig(make(old)).feed(x[:5003]).command({"taps": new}).feed(x[5003:]).end()
    before = oracle(x[:5003], old)
    assert_close(rig.output(), np.concatenate([before, oracle(x, new)[len(before) :]]))


def test_a_new_ratio_moves_samples_and_tags_alike():
    x = np.zeros(9000, np.complex64)
    x[8000] = 1
    rig = Rig(Resampler.with_ratio(1.5), tags=[(0, "rx_rate", 10), (8000, "pulse", 0)]).feed(x[:4001])
    rig.command({"ratio": 1.7}).feed(x[4001:]).end()
    assert len(rig.output()) == pytest.approx(4001 * 1.5 + 4999 * 1.7, abs=1)
    assert rig.tags("pulse") == [(np.abs(rig.output()).argmax(), 0)]
    assert [value for _, value in rig.tags("rx_rate")] == pytest.approx([15, 17])


def test_ports_have_the_chosen_channels():
    rig = Rig(Channelizer(5, bell(40), outputs=[4, 0, -2])).feed(X[:1000])
    rig.command({"outputs": [1, 0, 3]}).feed(X[1000:]).end()
    expected = channels_of(X, bell(40), 5, 5)
    assert_close(rig.output(0), np.concatenate([expected[:200, 4], expected[200:, 1]]))
    assert_close(rig.output(2), expected[:, 3])


def test_one_channel_is_a_plain_stream():
    assert_close(run(Channelizer(1, bell(9)), X).output(), upfirdn(X, bell(9)))


def test_a_bad_command_is_ignored():
    rig = Rig(Downconverter(0.1, 1, 5, bell(21))).feed(X[:1000])
    pairs = pmt.list1(pmt.cons(pmt.from_long(1), pmt.from_long(2)))
    for message in (3, "freq", pmt.PMT_T, pairs, {"frequency": "a"}, {"frequency": np.nan}, {"taps": [1j]}):
        rig.command(message)
    rig.command({"frequency": 0.3, "gain": 2}).feed(X[1000:]).end()
    assert_close(rig.output(), upfirdn(mixed(X, 0.1), bell(21), 1, 5))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Downconverter(0, 1, 0), "`decimation`"),
        (lambda: FftFilter([1], buffer=0), "`buffer`"),
        (lambda: Channelizer(4, outputs=[4]), "`outputs` must be from -4 to 3"),
        (lambda: Channelizer(4, outputs=[]), "at least one"),
        (lambda: Channelizer(4, outputs=[1]).set_outputs([1, 2]), "one for each port"),
        (lambda: Channelizer(4).set_outputs([1]), "gives vectors"),
        (lambda: Resampler(2, 3).set_taps([1]), "given taps"),
        (lambda: Resampler(2, 3).set_ratio(0.7), "with_ratio"),
    ],
)
def test_misuse_names_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_pieces_are_big_and_a_second_run_goes_on():
    sizes = []

    class Watched(FftFilter):
        def _process(self, inputs, outputs):
            sizes.append(len(inputs[0]))
            return super()._process(inputs, outputs)

    graph, head, sink = gr.top_block(), blocks.head(8, 2**21 + 3), blocks.vector_sink_c()
    graph.connect(blocks.null_source(8), head, Watched(bell(301), 1000), sink)
    for runs in (1, 2):
        sizes.clear()
        graph.start()
        finish(graph)
        head.reset()
        assert max(sizes) > 2**14  # GNU Radio's usual buffers hold 8,192.
        assert len(sink.data()) == -(-runs * (2**21 + 3) // 1000)


def test_tags_keep_their_place_when_the_flowgraph_is_rebuilt():
    graph, block = gr.top_block(), Downconverter(0, 1, 3, bell(31))
    for length in (1000, 2000):
        x = np.zeros(length, np.complex64)
        x[500] = 1
        tag = gr.tag_utils.python_to_tag((500, pmt.intern("pulse"), pmt.PMT_T, pmt.PMT_NIL))
        sink = blocks.vector_sink_c()
        graph.disconnect_all()
        graph.connect(blocks.vector_source_c(x, tags=[tag]), block, sink)
        graph.start()
        finish(graph)
        assert [tag.offset for tag in sink.tags()] == [np.abs(sink.data()).argmax()]


def test_a_block_lives_as_long_as_its_flowgraph():
    class Nested(gr.hier_block2):
        def __init__(self):
            super().__init__("nested", gr.io_signature(1, 1, 8), gr.io_signature(1, 1, 8))
            self.connect(self, FftFilter([3]), self)

    graph, sink = gr.top_block(), blocks.vector_sink_c()
    graph.connect(blocks.vector_source_c([1, 2]), FftFilter([2]), Nested(), sink)
    gc.collect()
    graph.start()
    finish(graph)
    assert list(sink.data()) == [6, 12]
