import os

import numpy as np
import pmt
import pytest
from gnuradio import blocks, gr
from graphs import Rig, assert_close, finish, noise

import argand
from argand.gnuradio import RecordingSource

X = noise(6000) / 8
START = np.datetime64("2024-01-01T00:00:00.75")
START_SECOND = 1_704_067_200


@pytest.fixture
def retuned(tmp_path):
    with argand.Writer(tmp_path / "a.sigmf-meta", "cf32", rate=1000, frequency=5e6, start_time=START) as writer:
        writer.write(X)
        writer.add_capture(4000, 6e6, START + np.timedelta64(60, "s"))
        writer.add_annotation(2500, 100, label="burst")
    return tmp_path / "a.sigmf-meta"


@pytest.mark.parametrize("format", ["cs16", "cf64", "rs16"])
@pytest.mark.parametrize("shape", [(6000,), (2000, 3), (500, 4, 3), (1500, 4, 1)])
def test_each_input_has_a_port(tmp_path, format, shape):
    x = (X.real if format[0] == "r" else X).reshape(shape)
    inputs, channels = shape[-1] if len(shape) > 1 else 1, shape[1] if len(shape) > 2 else 1
    with argand.Writer(tmp_path / "a.sigmf-meta", format, inputs=inputs, channels=channels) as writer:
        writer.write(x)
    rig = Rig(RecordingSource(writer.path), ports=2, most_items=333).end()
    for port in range(min(inputs, 2)):
        assert_close(rig.output(port), x[..., port] if len(shape) > 1 else x, 1e-4)


def test_a_file_with_no_header_takes_the_options_of_open(tmp_path):
    np.array([9, 64, -64, 0, 32], np.int8).tofile(tmp_path / "bytes")
    rig = Rig(RecordingSource(tmp_path / "bytes", format="cs8", skip_bytes=1, rate=5)).end()
    assert rig.output().tolist() == [0.5 - 0.5j, 0.25j]
    assert (rig.tags("rx_rate"), rig.tags("rx_time")) == ([(0, 5)], [])


def test_captures_and_annotations_become_tags(retuned):
    rig = Rig(RecordingSource(retuned, start=1500, samples=3000), most_items=500).end()
    np.testing.assert_array_equal(rig.output(), X[1500:4500])
    assert rig.tags("rx_freq") == [(0, 5e6), (2500, 6e6)]
    assert rig.tags("rx_time") == [(0, (START_SECOND + 2, 0.25)), (2500, (START_SECOND + 60, 0.75))]
    assert rig.tags("annotation") == [(1000, {"samples": 100, "label": "burst"})]


def test_it_repeats_and_seeks(retuned):
    source, graph, sink = (
        RecordingSource(retuned, repeat=True, start=1000),
        gr.top_block(),
        blocks.vector_sink_c(),
    )
    source.set_position(5000)
    graph.connect(source, blocks.head(8, 7000), sink)
    graph.start()
    finish(graph)
    np.testing.assert_array_equal(sink.data(), np.concatenate([X[5000:], X[1000:], X[1000:2000]]))
    assert [tag.offset for tag in sink.tags() if str(tag.key) == "rx_freq"] == [0, 1000, 4000, 6000]


def test_a_command_ends_the_repeats(retuned):
    rig = Rig(RecordingSource(retuned, repeat=True, samples=100))
    rig.block.post(pmt.intern("command"), pmt.to_pmt({"repeat": False}))
    assert len(rig.end().output()) % 100 == 0


def test_nothing_is_not_repeated_for_ever(retuned):
    assert len(Rig(RecordingSource(retuned, repeat=True, samples=0)).end().output()) == 0


def test_a_file_that_shrinks_ends_the_stream(tmp_path):
    X.tofile(tmp_path / "a.cf32")
    source = RecordingSource(tmp_path / "a.cf32")
    os.truncate(tmp_path / "a.cf32", 800)
    Rig(source).end()
    assert "shorter" in str(source.error)


def test_misuse_names_its_cause(retuned, tmp_path):
    with pytest.raises(argand.ReadError, match="absent"):
        RecordingSource(tmp_path / "absent.cf32")
    with pytest.raises(ValueError, match="`start` must be from 0 to 6000"):
        RecordingSource(retuned, start=6001)
    with pytest.raises(ValueError, match="`position` must be from 0 to 10"):
        RecordingSource(retuned, samples=10).set_position(11)
