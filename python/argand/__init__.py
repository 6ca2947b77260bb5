"""Vector kernels for radio signals, on CPU SIMD, CUDA and OpenCL.

>>> import numpy as np, argand
>>> argand.power_stats(np.array([1, 2j, -4 + 3j, 0], np.complex64)).peak_index
2
"""

# First, so that in a conda environment its C++ library is loaded, and not the system's older one, with which
# GNU Radio and others could not be imported afterwards.
import numpy as _numpy  # noqa: F401

from . import _core, scipy_fft
from ._bits import find_sync_word, pack_bits, unpack_bits
from ._ccdf import Ccdf, CcdfAccumulator, ccdf
from ._channelizer import Channelizer
from ._convolution import FftFilter, convolve, cross_correlate
from ._convolutional_code import ConvolutionalCode, ConvolutionalEncoder, ViterbiDecoder
from ._core import (
    ArgumentError,
    Device,
    DeviceError,
    DeviceInfo,
    ExpressionError,
    ReadError,
    active_target,
    list_devices,
)
from ._correlator import Correlator, correlate
from ._crc import Crc
from ._delay import Delay, cross_ambiguity, find_delay
from ._design import design_bandpass, design_lowpass, design_root_raised_cosine, frequency_response
from ._detection import find
from ._device import DeviceArray, to_device
from ._downconverter import Downconverter
from ._erasure_code import ErasureCode
from ._expression import evaluate
from ._fft import fft, ifft, irfft, rfft
from ._fields import BinaryField
from ._filters import FirFilter
from ._fx import FxCorrelator, polyphase_taps
from ._fx_correlate import fx_correlate
from ._iir import IirFilter, MovingAverage
from ._kernels import *  # noqa: F403
from ._kernels import __all__ as _kernel_names
from ._matrix import matrix_multiply, matrix_vector, outer_product
from ._modulation import FmDemodulator, Oscillator
from ._polynomials import (
    polynomial_degree,
    polynomial_divide,
    polynomial_gcd,
    polynomial_multiply,
    polynomial_multiply_mod,
    polynomial_square,
)
from ._power import MeanToPeakAccumulator, PowerAccumulator, SignalAccumulator
from ._recording import Recording, open
from ._recording_notes import Annotation, Capture, Gap
from ._reed_solomon import ReedSolomon
from ._resampling import Resampler, resample
from ._results import PowerStats, SignalStats
from ._scramblers import Descrambler, Lfsr, Scrambler
from ._solvers import Eigensystem, MatrixError, cholesky, eigh, eigvalsh, matrix_inverse, solve
from ._spectrum import SpectrumAccumulator, spectrum_frequencies
from ._welch import power_spectrum, spectrogram
from ._windows import noise_bandwidth, window_weights
from ._writer import Writer

__version__ = _core.version()
__all__ = [
    "Annotation",
    "ArgumentError",
    "BinaryField",
    "Capture",
    "Ccdf",
    "CcdfAccumulator",
    "Channelizer",
    "Correlator",
    "Crc",
    "Delay",
    "Device",
    "DeviceArray",
    "DeviceError",
    "DeviceInfo",
    "Downconverter",
    "Eigensystem",
    "ExpressionError",
    "FftFilter",
    "FirFilter",
    "FmDemodulator",
    "FxCorrelator",
    "Gap",
    "IirFilter",
    "MatrixError",
    "MeanToPeakAccumulator",
    "MovingAverage",
    "Oscillator",
    "PowerAccumulator",
    "PowerStats",
    "ReadError",
    "Recording",
    "Resampler",
    "SignalAccumulator",
    "SignalStats",
    "SpectrumAccumulator",
    "Writer",
    "active_target",
    "ccdf",
    "cholesky",
    "convolve",
    "correlate",
    "cross_ambiguity",
    "cross_correlate",
    "design_bandpass",
    "design_lowpass",
    "design_root_raised_cosine",
    "eigh",
    "eigvalsh",
    "evaluate",
    "fft",
    "find",
    "find_delay",
    "find_sync_word",
    "frequency_response",
    "fx_correlate",
    "ifft",
    "irfft",
    "list_devices",
    "matrix_inverse",
    "matrix_multiply",
    "matrix_vector",
    "noise_bandwidth",
    "open",
    "outer_product",
    "pack_bits",
    "polyphase_taps",
    "power_spectrum",
    "resample",
    "rfft",
    "scipy_fft",
    "solve",
    "spectrogram",
    "spectrum_frequencies",
    "to_device",
    "unpack_bits",
    "window_weights",
]  # fmt: skip
__all__ += [
    "ConvolutionalCode", "ConvolutionalEncoder", "Descrambler", "ErasureCode", "Lfsr", "ReedSolomon",
    "Scrambler", "ViterbiDecoder", "polynomial_degree", "polynomial_divide", "polynomial_gcd",
    "polynomial_multiply", "polynomial_multiply_mod", "polynomial_square",
]  # fmt: skip
__all__ += _kernel_names
