"""What all the package's objects do alike: attributes, subclasses, copies."""

import copy
import inspect
import os
import pickle
import re
import weakref
from pathlib import Path

import numpy as np
import pytest
from stateful import EXAMPLES, as_bytes

import argand

each_example = pytest.mark.parametrize("example", EXAMPLES.values(), ids=EXAMPLES)
PUBLIC = {name: getattr(argand, name) for name in argand.__all__}
# Python itself sets attributes on exceptions, such as their notes.
CLASSES = [value for value in PUBLIC.values() if isinstance(value, type) and not issubclass(value, Exception)]


def instance_of(cls, tmp_path):
    """A class that is missing here fails the test, so a new one can't be overlooked."""
    x = np.ones(4, "c8")
    x.tofile(tmp_path / "ones.cf32")
    makers = {example.cls: example.make for example in EXAMPLES.values()} | {
        argand.Annotation: lambda: argand.Annotation(0, None, None, None, "", "", {}),
        argand.Capture: lambda: argand.Capture(0, None, None, {}),
        argand.Ccdf: lambda: argand.ccdf(x),
        argand.Delay: lambda: argand.find_delay(x, x, 1),
        argand.Device: lambda: argand.Device("opencl"),
        argand.DeviceArray: lambda: argand.to_device(x, "opencl"),
        argand.DeviceInfo: lambda: argand.list_devices()[0],
        argand.Eigensystem: lambda: argand.eigh([[1]]),
        argand.Gap: lambda: argand.Gap(0, 1, 0),
        argand.PowerStats: lambda: argand.power_stats(x),
        argand.Recording: lambda: argand.open(tmp_path / "ones.cf32"),
        argand.SignalStats: lambda: argand.signal_stats(x),
        argand.Writer: lambda: argand.Writer(tmp_path / "new.cf32"),
    }
    return makers[cls]()


def check_is_sealed(instance):
    public = [name for name in dir(instance) if not name.startswith("_")]
    for name in ["stray", "_stray", *(name for name in public if callable(getattr(instance, name)))]:
        with pytest.raises(AttributeError):
            setattr(instance, name, 0.25)
    assert not hasattr(instance, "stray")


@pytest.mark.parametrize("cls", CLASSES, ids=lambda cls: cls.__name__)
def test_no_public_class_takes_a_stray_attribute(cls, tmp_path):
    check_is_sealed(instance_of(cls, tmp_path))


def test_no_kernel_takes_a_stray_attribute():
    callables = [value for value in PUBLIC.values() if callable(value)]
    kernels = [value for value in callables if not isinstance(value, type) and not inspect.isroutine(value)]
    assert argand.multiply in kernels
    for kernel in kernels:
        check_is_sealed(kernel)


def test_a_refused_assignment_says_what_to_do():
    tone, field = argand.Oscillator(0.125), argand.BinaryField(0x11B)
    with pytest.raises(AttributeError, match=r"call set_frequency\(\)"):
        tone.frequency = 0.25
    with pytest.raises(AttributeError, match="read-only"):
        field.polynomial = 0x11D
    assert (tone.frequency(), field.polynomial) == (0.125, 0x11B)


@each_example
def test_weak_references(example):
    instance = example.make()
    reference = weakref.ref(instance)
    assert reference() is instance
    del instance
    assert reference() is None


COPIERS = {
    "copy": copy.copy,
    "deepcopy": copy.deepcopy,
    "oldest pickle": lambda instance: pickle.loads(pickle.dumps(instance, 0)),
    "newest pickle": lambda instance: pickle.loads(pickle.dumps(instance, pickle.HIGHEST_PROTOCOL)),
}


@each_example
@pytest.mark.parametrize("copier", COPIERS.values(), ids=COPIERS)
def test_a_copy_goes_on_alone_with_the_same_bits(example, copier, noise):
    original, never_copied = example.make(), example.make()
    for size in (2, 4, 38, 5000, 6):
        x, twin = noise(size), copier(original)
        assert (type(twin), repr(twin)) == (type(original), repr(original))
        expected = as_bytes(example.step(never_copied, x))
        assert as_bytes(example.step(twin, x)) == expected
        assert as_bytes(example.step(original, x)) == expected
        original = twin


class Slotted:
    __slots__ = ("gain_db",)


@each_example
def test_a_subclass_has_attributes_and_bases_of_its_own(example, noise):
    class Labelled(example.cls, Slotted):
        def __init__(self, **arguments):
            self.labels, self._state = ["north"], "on"
            super().__init__(**arguments)
            self.gain_db = 3

    x, instance = noise(20), example.make(Labelled)
    shallow, deep = copy.copy(instance), copy.deepcopy(instance)
    assert shallow.labels is instance.labels is not deep.labels
    for each in (instance, shallow, deep):
        assert (type(each), each.labels, each._state, each.gain_db) == (Labelled, ["north"], "on", 3)
        assert as_bytes(example.step(each, x)) == as_bytes(example.step(example.make(), x))


@each_example
def test_init_called_never_or_twice(example, noise):
    x, instance = noise(20), example.cls.__new__(example.cls)
    for call in (lambda: example.step(instance, x), lambda: copy.copy(instance)):
        with pytest.raises(AttributeError, match=r"__init__|polynomial"):
            call()
    for _ in range(2):
        instance.__init__(**example.arguments)
        assert as_bytes(example.step(instance, x)) == as_bytes(example.step(example.make(), x))


def test_a_retuned_oscillator_far_into_its_stream_is_copied_exactly():
    tone = argand.Oscillator(0.1, phase=2)
    tone.skip(777)
    tone.set_frequency(-0.3)
    tone.skip(2**64 - 100)
    assert copy.copy(tone).generate(300).tobytes() == tone.generate(300).tobytes()


def test_a_copy_keeps_what_the_first_piece_settled(noise):
    fir, power, correlator = argand.FirFilter([1, 2]), argand.PowerAccumulator(), argand.Correlator()
    fir.process(np.float32([]))
    power.add(np.int32([[1, 2]]))
    correlator.add(noise(0, 3))
    with pytest.raises(TypeError, match="began with real samples"):
        copy.copy(fir).process(noise(2))
    with pytest.raises(ValueError, match="`x` has another scaling"):
        copy.copy(power).add(np.complex128([1]))
    with pytest.raises(TypeError, match="`x` has another type"):
        copy.copy(power).add(noise(2))
    with pytest.raises(ValueError, match="`x` has another type, or other inputs"):
        copy.copy(correlator).add(noise(1, 5, 3))


@pytest.mark.parametrize(
    "call",
    [
        lambda: argand.Oscillator(0.1).generate(2**62),
        lambda: argand.Oscillator(0.1).generate(2**63),
        lambda: argand.FirFilter(np.ones(2**20 + 1, "f4")),
        lambda: argand.Correlator().add(np.empty((0, 2**40), "c8")),
        lambda: argand.Correlator().add(np.empty((2**40, 0, 2**10), "c8")),
        lambda: argand.Correlator().add(np.broadcast_to(np.int16([1, 1]), (2**40, 1, 2))),
        lambda: argand.BinaryField(2**200),
    ],
)
def test_huge_sizes_are_refused(call):
    with pytest.raises(ValueError, match=r"too big|must|more than|overflow"):
        call()


@pytest.mark.skipif(
    "ARGAND_SANITIZED" in os.environ, reason="the sanitizers end a process that runs out of memory"
)
def test_running_out_of_memory_changes_nothing():
    tone, fir, correlator = argand.Oscillator(0.25), argand.FirFilter([1]), argand.Correlator()
    with pytest.raises(MemoryError):
        tone.generate(2**56)
    with pytest.raises(MemoryError):
        fir.process(np.broadcast_to(np.float32(1), 2**58))
    with pytest.raises(MemoryError):
        correlator.add(np.empty((0, 2**28), "c8"))
    correlator.add([[2j]])
    assert (tone.phase(), fir.process([1j]), correlator.result()) == (0, 1j, 4)


def test_the_largest_decimation():
    fir = argand.FirFilter([2, 3], 2**63 - 1)
    assert fir.process([1.0, 1.0]).tolist() == [2]
    assert copy.copy(fir).output_size(2**63 - 3) == 0
    assert copy.copy(fir).output_size(2**63 - 2) == 1


def test_the_manuals_code_runs():
    page = (Path(__file__).parents[2] / "docs/python-objects.md").read_text()
    blocks = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert blocks
    exec("\n".join(blocks), {})
