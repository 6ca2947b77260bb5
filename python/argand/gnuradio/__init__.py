"""GNU Radio blocks over Argand's stream processors. Only this subpackage needs GNU Radio.

`python -m argand.gnuradio install` adds them to GNU Radio Companion.
"""

try:
    import gnuradio.gr  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "argand.gnuradio needs GNU Radio 3.10, which this Python can't import: install Argand into the Python "
        "that runs GNU Radio",
        name=error.name,
    ) from error

from ._expression import Expression
from ._filters import Channelizer, Downconverter, FftFilter, Resampler
from ._integrators import FxCorrelator, Spectrum
from ._source import RecordingSource

__all__ = [
    "Channelizer",
    "Downconverter",
    "Expression",
    "FftFilter",
    "FxCorrelator",
    "RecordingSource",
    "Resampler",
    "Spectrum",
]
