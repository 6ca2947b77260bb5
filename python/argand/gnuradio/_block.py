"""What every block shares: big buffers, commands by message, and a life as long as its flowgraph's."""

import inspect
import math
import threading
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
import pmt
from gnuradio import gr
from numpy.typing import NDArray

from .._checks import whole_number

Samples = NDArray[Any]

# A call into Python costs about as much as filtering 50,000 samples.
BUFFER = 2**18
_COMMAND_PORT = pmt.intern("command")
# The names that GNU Radio's own blocks and displays use.
_ALIASES = {"freq": "frequency"}
_kept_for_ever: set["Block"] = set()


def vectors(dtype: Any, length: int) -> np.dtype[Any]:
    """The type of a port's items."""
    return np.dtype(dtype if length == 1 else (dtype, (length,)))


def _settings_in(message: Any) -> dict[str, Any]:
    if pmt.is_pair(message) and pmt.is_symbol(pmt.car(message)):
        return {pmt.symbol_to_string(pmt.car(message)): pmt.to_python(pmt.cdr(message))}
    if isinstance(settings := pmt.to_python(message), dict):
        return settings
    raise TypeError("a command must be a pair of a name and a value, or a dictionary")


def _connecting_flowgraph() -> Any:
    """The flowgraph or hierarchical block whose method is running, if there is one."""
    frame = inspect.currentframe()
    while frame is not None:
        if isinstance(owner := frame.f_locals.get("self"), gr.hier_block2):
            return owner
        frame = frame.f_back
    return None


class Block(gr.basic_block):  # type: ignore[misc]
    # What a command may name. Each has a method `set_NAME`.
    _settings: ClassVar[tuple[str, ...]] = ()

    def __init__(self, inputs: Sequence[Any], outputs: Any, ratio: float, buffer: int, width: int = 1) -> None:
        """It gives `ratio` items of `width` numbers for each sample, and takes `buffer` samples at once."""
        super().__init__(f"argand.{type(self).__name__}", inputs, outputs)
        self._lock = threading.RLock()  # Callbacks come from other threads.
        self._buffer = whole_number(buffer, "buffer", 1, 2**26)
        self._output_items = max(1, min(math.ceil(self._buffer * ratio), self._buffer // width))
        # The scheduler would otherwise make room upstream for a whole integration.
        self.set_relative_rate(max(ratio, 1 / self._buffer))
        self.set_output_multiple(self._output_items)
        self.set_tag_propagation_policy(gr.TPP_DONT)
        self.message_port_register_in(_COMMAND_PORT)
        self.set_msg_handler(_COMMAND_PORT, self._handle_command)

    # An output multiple is a block's one way to enlarge the buffer before it, but it would hold back the end
    # of a stream. So it holds only while the flowgraph is stopped, which is when buffers are made.

    def start(self) -> bool:
        self.set_output_multiple(1)
        return True

    def stop(self) -> bool:
        self.set_output_multiple(self._output_items)
        return True

    def to_basic_block(self) -> Any:
        """A flowgraph holds no reference to a Python block, and crashes if that is collected. This adds one."""
        owner = _connecting_flowgraph()
        if isinstance(owner, gr.top_block):
            vars(owner).setdefault("_argand_blocks", set()).add(self)
        elif owner is not None:
            _kept_for_ever.add(self)  # A hierarchical block may be collected while it runs, too.
        return super().to_basic_block()

    def _handle_command(self, message: Any) -> None:
        try:
            with self._lock:
                self._apply(_settings_in(message))
        except (TypeError, ValueError, OverflowError) as error:
            self._log_error(f"ignored a command: {error}")

    def _apply(self, settings: dict[str, Any]) -> None:
        named = {_ALIASES.get(name, name): value for name, value in settings.items()}
        for name in named:
            if name not in self._settings:
                raise ValueError(f"`{name}` is not one of its settings, which are {', '.join(self._settings)}")
        for name, value in named.items():
            getattr(self, f"set_{name}")(value)

    def _log_error(self, text: str) -> None:
        gr.logger(self.alias()).error(text)
