"""GNU Radio flowgraphs, run by GNU Radio's own Python: flowgraphs.py OUTPUT.npz [SCALE]

It saves each one's output and time, and the name of the VOLK that ran them.
"""

import ctypes
import sys
import time

import numpy as np
from gnuradio import analog, blocks, digital, fec, gr
from gnuradio import filter as filters

SCALE = int(sys.argv[2]) if len(sys.argv) > 2 else 1
random = np.random.default_rng(1)
LETTERS = {"complex64": "c", "float32": "f", "uint8": "b"}
noise = (random.normal(size=(100_000, 2)) / 4).astype("f4").view("c8")[:, 0]
TAPS = filters.firdes.low_pass(1, 1, 0.1, 0.05)


def flow(samples, chain, out_type, tags=()):
    """With a scale, the samples repeat that many times, and the output is only counted."""
    top = gr.top_block()
    source = getattr(blocks, "vector_source_" + LETTERS[samples.dtype.name])(
        samples.tolist(), SCALE > 1, 1, tags
    )
    sink = (
        getattr(blocks, "vector_sink_" + LETTERS[out_type])()
        if SCALE == 1
        else blocks.null_sink(np.dtype(out_type).itemsize)
    )
    top.connect(source, blocks.head(samples.itemsize, SCALE * len(samples)), *chain, sink)
    start = time.perf_counter()
    top.run()
    return np.array(sink.data() if SCALE == 1 else [], out_type), time.perf_counter() - start


def fir_filters():
    shifted = np.array(TAPS) * np.exp(0.1j * np.arange(len(TAPS)))
    chain = [filters.fir_filter_ccf(1, TAPS), filters.fir_filter_ccc(2, shifted), blocks.complex_to_real()]
    return flow(noise, [*chain, filters.fir_filter_fff(1, TAPS)], "float32")


def fft_filter():
    return flow(
        np.tile(noise, 4), [filters.fft_filter_ccc(1, filters.firdes.low_pass(1, 1, 0.1, 0.01))], "complex64"
    )


def rotator():
    return flow(np.tile(noise, 8), [blocks.rotator_cc(0.0123)], "complex64")


def fm_demodulation():
    carrier = np.exp(1j * np.cumsum(0.5 * np.sin(0.01 * np.arange(len(noise))))).astype("c8")
    chain = [filters.fir_filter_ccf(2, TAPS), analog.quadrature_demod_cf(1), filters.fir_filter_fff(2, TAPS)]
    return flow(carrier + noise / 20, chain, "float32")


def conversions():
    chain = [
        blocks.float_to_short(1, 32768),
        blocks.short_to_char(),
        blocks.char_to_short(),
        blocks.short_to_float(1, 256),
    ]
    return flow(
        np.tile(noise.real, 8), [*chain, blocks.float_to_char(1, 0.5), blocks.char_to_float(1, 64)], "float32"
    )


def ofdm_link():
    payload = random.integers(0, 256, 96 * 40, "u1")
    packets = blocks.stream_to_tagged_stream(1, 1, 96, "length")
    transmitter = digital.ofdm_tx(packet_length_tag_key="length", bps_payload=2)
    # A packet is 12 symbols of 80 samples, and a gap comes before each.
    channel = [
        blocks.tag_gate(8),
        blocks.vector_insert_c([0] * 400, 400 + 12 * 80),
        blocks.multiply_const_cc(0.05),
        blocks.rotator_cc(0.002),
    ]
    received, seconds = flow(
        payload,
        [packets, transmitter, *channel, digital.ofdm_rx(packet_length_tag_key="length", bps_payload=2)],
        "uint8",
    )
    # The last packets stay in the receiver's buffers when the stream ends.
    assert SCALE > 1 or np.array_equal(received[: 96 * 36], payload[: 96 * 36])
    return received[: 96 * 36], seconds


def coded_link(encoder, decoder, bits):
    to_soft = [blocks.char_to_float(1, 0.5), blocks.add_const_ff(-1)]
    hiss = blocks.add_const_vff((0.3 * random.normal(size=64)).tolist())
    chain = [
        fec.extended_encoder(encoder, None, "11"),
        *to_soft,
        blocks.stream_to_vector(4, 64),
        hiss,
        blocks.vector_to_stream(4, 64),
        fec.extended_decoder(decoder, None),
    ]
    decoded, seconds = flow(bits, chain, "uint8")
    assert SCALE > 1 or (len(decoded) > len(bits) / 2 and np.array_equal(decoded, bits[: len(decoded)]))
    return decoded[: len(bits) // 2], seconds


def convolutional_code():
    code = (256, 7, 2, [109, 79])
    return coded_link(
        fec.cc_encoder_make(*code, 0, fec.CC_TERMINATED),
        fec.cc_decoder.make(*code, 0, -1, fec.CC_TERMINATED),
        random.integers(0, 2, 256 * 200, "u1"),
    )


def polar_code():
    frozen = sorted(sorted(range(256), key=lambda i: (i.bit_count(), i))[:128])
    code = (256, 128, frozen, [0] * len(frozen))
    return coded_link(
        fec.polar_encoder.make(*code), fec.polar_decoder_sc.make(*code), random.integers(0, 2, 128 * 100, "u1")
    )


def machine():
    """As the dynamic linker resolves it: a preloaded library comes first."""
    scope = ctypes.CDLL(None)
    if not hasattr(scope, "volk_get_machine"):
        with open("/proc/self/maps") as maps:
            scope = ctypes.CDLL(next(line.split()[-1] for line in maps if "libvolk" in line))
    scope.volk_get_machine.restype = ctypes.c_char_p
    return scope.volk_get_machine().decode()


saved = {"machine": machine(), "version": gr.version()}
for graph in (
    fir_filters,
    fft_filter,
    rotator,
    fm_demodulation,
    conversions,
    ofdm_link,
    convolutional_code,
    polar_code,
):
    saved[graph.__name__], saved[graph.__name__ + " seconds"] = graph()
np.savez(sys.argv[1], **saved)
