"""A pickle is a stored format."""

import base64
import io
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from stateful import EXAMPLES
from stored_pickles import ARGAND_0_1, VERSION_1

import argand


def load(text):
    return pickle.loads(base64.b64decode(text))


@pytest.mark.parametrize("text", [ARGAND_0_1["integer correlator"], VERSION_1["correlator"]], ids=["0.1", "1"])
def test_a_stored_integration_goes_on(text):
    correlator, stored = load(text), np.arange(16, dtype="i2").reshape(2, 2, 2, 2)
    correlator.add(stored[:, :1])
    x = (stored @ [1, 1j])[:, [0, 1, 0]]
    assert correlator.times() == 3
    assert_array_equal(correlator.result(), np.einsum("cti,ctj->cij", x, x.conj()), strict=True)


def test_pickles_from_argand_0_1():
    packed, labelled = load(ARGAND_0_1["empty correlator"]), load(ARGAND_0_1["float correlator"])
    packed.add(np.uint8([[0x8F]]))
    assert packed.result().tolist() == [[65]]
    assert labelled.result().tolist() == [[5, 1 + 7j], [1 - 7j, 10]]
    assert pickle.loads(pickle.dumps(labelled)).label == "north"
    assert load(ARGAND_0_1["field"]).multiply(2**127, 2) == 0x87
    assert load(ARGAND_0_1["method"])(0x57, 0x83) == 0xC1
    classes_and_functions = load(ARGAND_0_1["names"])
    assert len(classes_and_functions) == 16
    assert all(each is getattr(argand, each.__name__) for each in classes_and_functions)


def test_stream_processors_of_version_1():
    assert_allclose(load(VERSION_1["oscillator"]).generate(2), [-1j, 1], atol=1e-6)
    assert_allclose(load(VERSION_1["demodulator"]).process([-1]), [np.pi], atol=1e-6)
    assert load(VERSION_1["filter"]).process([4, 5]).tolist() == [345]
    assert load(VERSION_1["new filter"]).process([2j]).tolist() == [-2]


def test_front_end_of_version_1():
    assert load(VERSION_1["resampler"]).process([10.0]).tolist() == [13, 24]
    assert_allclose(load(VERSION_1["drifting resampler"]).process([1.0] * 3), [1] * 6, atol=2e-5)
    assert_allclose(load(VERSION_1["downconverter"]).process([3]), [17], atol=1e-5)
    assert load(VERSION_1["channelizer"]).process([[3]]).tolist() == [[[3 + 20j], [3 - 20j]]]
    assert load(VERSION_1["iir filter"]).process([1.0]).tolist() == [1 + 2j]
    assert load(VERSION_1["moving average"]).process([2.0]).tolist() == [3]


def test_an_fx_correlator_of_version_1():
    """It has had the real samples 1, 2, 3 and 4, 5, 6, with the 6 flagged."""
    correlator = load(VERSION_1["fx correlator"])
    correlator.add(np.float32([[7, 8]]))
    assert correlator.result().tolist() == [[[109, 27], [27, 81]], [[17, 1], [1, 1]]]
    assert correlator.counts().tolist() == [[2, 1], [1, 1]]


def test_accumulators_of_version_1():
    power, ratio, signal = (load(VERSION_1[name]) for name in ("power", "mean to peak", "signal"))
    power.add(np.int8([[3, 1]]))
    ratio.add([10j])
    signal.add(np.complex64([1]))
    assert power.result() == (2, 4, 1)
    assert ratio.result() == pytest.approx(10 / 15)
    assert signal.result() == ((13, 25, 1), pytest.approx(3 / 5), 2 + 2j, 1, 1)


def test_crcs_and_fields_of_version_1():
    crc = load(VERSION_1["crc"])
    crc.update(b"56789")
    assert (crc.value(), repr(crc)) == (0xCBF43926, "Crc('CRC-32')")
    assert load(VERSION_1["field"]).multiply(0x57, 0x83) == 0xC1


def test_codes_and_scramblers_of_version_1():
    assert load(VERSION_1["erasure code"]).encode([[2], [3]]).tolist() == [[0]]
    assert (
        repr(load(VERSION_1["reed-solomon"]))
        == "ReedSolomon(255, 223, 0x187, 112, 11, interleave=2, dual_basis=True)"
    )
    assert load(VERSION_1["convolutional code"]).encode([1]).tolist() == [1, 1, 1, 0, 1, 1]
    assert load(VERSION_1["encoder"]).flush().tolist() == [1, 0, 1, 1]
    viterbi = load(VERSION_1["viterbi"])
    viterbi.process([-9, 9, 9])
    assert viterbi.flush(has_tail=True).tolist() == [1]
    assert load(VERSION_1["lfsr"]).generate(1).tolist() == [0x48]
    assert load(VERSION_1["scrambler"]).process([0]).tolist() == [0b00001110]
    assert load(VERSION_1["descrambler"]).process([0b00001110]).tolist() == [0]


def test_every_class_has_a_stored_pickle():
    assert {type(load(text)) for text in VERSION_1.values()} == {example.cls for example in EXAMPLES.values()}


def is_plain(value):
    if isinstance(value, dict | tuple):
        return all(map(is_plain, value.values() if isinstance(value, dict) else value))
    return value is None or type(value) in (bool, int, float, complex, str, np.ndarray)


@pytest.mark.parametrize("example", EXAMPLES.values(), ids=EXAMPLES)
def test_a_pickle_holds_a_public_name_a_version_and_plain_values(example, noise):
    class Strict(pickle.Unpickler):
        def find_class(self, module, name):
            assert module.startswith(("numpy", "builtins")) or (module, name) == (
                "argand",
                example.cls.__name__,
            )
            return super().find_class(module, name)

    instance = example.make()
    example.step(instance, noise(10))
    state = Strict(io.BytesIO(pickle.dumps(instance))).load().__getstate__()
    assert state["version"] == 1
    assert is_plain(state)
    with pytest.raises(ValueError, match="version 2"):
        instance.__setstate__(state | {"version": 2})
    with pytest.raises(ValueError, match="lacks"):
        instance.__setstate__({"version": 1})


@pytest.mark.parametrize(
    ("name", "group", "changes"),
    [
        ("oscillator", None, {"frequency": np.inf}),
        ("oscillator", None, {"position": -1}),
        ("filter", None, {"decimation": 0}),
        ("filter", "stream", {"history": np.zeros(3, "c8")}),
        ("filter", "stream", {"until_output": 3}),
        ("filter", "stream", {"type": "f32"}),
        ("power", "sums", {"clipped": 3}),
        ("power", "sums", {"kernel": "signal_stats"}),
        ("power", "sums", {"power": 1.0}),
        ("correlator", "sums", {"inputs": 3}),
        ("correlator", "sums", {"triangles": np.zeros((6, 3), "i8")}),
        ("crc", None, {"value": 2**32}),
        ("field", None, {"polynomial": 1}),
    ],
)
def test_an_impossible_state_is_refused_and_changes_nothing(name, group, changes):
    instance = load(VERSION_1[name])
    before, state = pickle.dumps(instance), instance.__getstate__()
    (state[group] if group else state).update(changes)
    with pytest.raises((TypeError, ValueError)):
        instance.__setstate__(state)
    assert pickle.dumps(instance) == before
