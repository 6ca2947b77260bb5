"""A function for each name in the catalogue. The build writes this module's stub."""

from ._regular import FUNCTIONS, Function

globals().update({name: Function(regular) for name, regular in FUNCTIONS.items()})
__all__ = list(FUNCTIONS)
