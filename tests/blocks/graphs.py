"""Runs a block in a real flowgraph."""

import queue
import threading
import time

import numpy as np
import pmt
from gnuradio import blocks, gr

SINKS = {"complex64": blocks.vector_sink_c, "float32": blocks.vector_sink_f, "uint8": blocks.vector_sink_b}
SECONDS = 30


def noise(count, seed=0):
    return np.random.default_rng(seed).standard_normal(2 * count, np.float32).view(np.complex64)


def wait_until(is_done):
    deadline = time.monotonic() + SECONDS
    while not is_done():
        assert time.monotonic() < deadline, "the flowgraph has stalled"
        time.sleep(0.001)


def finish(graph):
    waiter = threading.Thread(target=graph.wait, daemon=True)
    waiter.start()
    waiter.join(SECONDS)
    assert not waiter.is_alive(), "the flowgraph has not ended"


class Feeder(gr.sync_block):
    """Gives the pieces in its queue, and ends at None."""

    def __init__(self, dtype, tags=()):
        super().__init__("feeder", [], [dtype])
        self.pieces, self.rest, self.tags = queue.Queue(), np.empty(0), list(tags)

    def work(self, inputs, outputs):
        while self.tags:
            offset, key, value = self.tags.pop(0)
            self.add_item_tag(0, offset, pmt.intern(key), pmt.to_pmt(value))
        if not len(self.rest):
            self.rest = self.pieces.get(timeout=SECONDS)
        if self.rest is None:
            return -1
        count = min(len(self.rest), len(outputs[0]))
        outputs[0][:count], self.rest = self.rest[:count], self.rest[count:]
        return count


class Rig:
    """A running flowgraph around a block. `tags` are (offset, key, value), for its first input."""

    def __init__(self, block, tags=(), ports=None, most_items=None):
        self.block, self.graph, self.fed = block, gr.top_block(), 0
        self.feeders = [Feeder(dtype, () if port else tags) for port, dtype in enumerate(block.in_sig())]
        self.types = list(block.out_sig())[:ports]
        self.sinks = [SINKS[dtype.base.name](dtype.itemsize // dtype.base.itemsize) for dtype in self.types]
        for port, feeder in enumerate(self.feeders):
            self.graph.connect(feeder, (block, port))
        for port, sink in enumerate(self.sinks):
            self.graph.connect((block, port), sink)
        if most_items:
            block.set_max_noutput_items(most_items)
        self.graph.start()

    def feed(self, *streams):
        """Returns once the block has taken them."""
        for feeder, samples in zip(self.feeders, streams, strict=True):
            feeder.pieces.put(samples)
        self.fed += len(streams[0])
        wait_until(lambda: self.block.nitems_read(0) == self.fed)
        return self

    def command(self, message):
        """Returns once the block has handled it: it takes them in order."""
        for each in (message, pmt.make_dict()):
            self.block.post(pmt.intern("command"), each if isinstance(each, pmt.pmt_base) else pmt.to_pmt(each))
        wait_until(lambda: self.block.empty_p(pmt.intern("command")))
        return self

    def end(self):
        for feeder in self.feeders:
            feeder.pieces.put(None)
        finish(self.graph)
        return self

    def output(self, port=0):
        dtype = self.types[port]
        return np.array(self.sinks[port].data(), dtype.base).reshape(-1, *dtype.shape)

    def tags(self, key, port=0):
        return [
            (tag.offset, pmt.to_python(tag.value)) for tag in self.sinks[port].tags() if str(tag.key) == key
        ]


def run(block, *streams, cuts=(), **options):
    rig = Rig(block, **options)
    for pieces in zip(*(np.split(stream, cuts) for stream in streams), strict=True):
        rig.feed(*pieces)
    return rig.end()


def assert_close(found, expected, tolerance=2e-5):
    assert found.shape == np.shape(expected)
    np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance * np.abs(expected).max())
