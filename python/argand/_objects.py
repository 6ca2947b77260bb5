"""What the public classes share: they refuse stray attributes, and they copy and pickle."""

import inspect
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn

import numpy as np

State = dict[str, Any]


def own_copy(argument: Any) -> Any:
    """A new array for an array or a sequence. Numbers, strings and None pass as they are."""
    return np.copy(argument) if np.ndim(argument) else argument


class Sealed:
    """An object that takes no attributes but the private ones that its class annotates.

    The public ones that it annotates are read-only, and it sets them with `vars(self).update`. A subclass from
    outside the package takes any attribute. Unlike `__slots__`, this leaves it free to have any other base too.
    """

    _is_sealed: ClassVar[bool]
    _own_attributes: ClassVar[frozenset[str]] = frozenset()

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls._is_sealed = cls.__module__.startswith("argand._")
        if cls._is_sealed:
            cls._own_attributes = cls._own_attributes.union(inspect.get_annotations(cls))
            if not cls.__name__.startswith("_"):
                cls.__module__ = "argand"  # Pickles hold this name, so the class is free to move.

    # Type checkers would take this method to mean that any attribute may be set.
    if not TYPE_CHECKING:

        def __setattr__(self, name, value):
            if self._is_sealed and not (name in self._own_attributes and name.startswith("_")):
                raise AttributeError(_why_not_settable(type(self), name))
            super().__setattr__(name, value)


def _why_not_settable(cls: type[Sealed], name: str) -> str:
    if hasattr(cls, f"set_{name}"):
        return f"{cls.__name__}.{name} can't be assigned to: call set_{name}()"
    if callable(getattr(cls, name, None)):
        return f"{cls.__name__}.{name} is a method, and can't be assigned to"
    if hasattr(cls, name) or name in cls._own_attributes:
        return f"{cls.__name__}.{name} is read-only"
    return f"{cls.__name__} has no attribute {name!r} to set; a subclass of it may have attributes of its own"


class _NotInitialised:
    """Stands for an attribute until the object has its own."""

    def __get__(self, instance: object, cls: type) -> NoReturn:
        raise AttributeError(f"this {cls.__name__} isn't initialised: its __init__() has not been called")


class Stateful(Sealed):
    """A class over a C++ one, `_native`, which does its own locking.

    Copies and pickles go through `_stored_state`, whose format docs/python-objects.md lists. To change one,
    raise `_stored_state_version`, and have `_load_stored_state` go on reading the earlier versions.
    """

    _stored_state_version: ClassVar[int] = 1
    _native: Any = _NotInitialised()

    def _stored_state(self) -> State:
        """Numbers, strings and new NumPy arrays. Whatever changes must come from one call to `_native`."""
        raise NotImplementedError

    def _load_stored_state(self, state: State) -> None:
        """Takes the place of `__init__`."""
        raise NotImplementedError

    def __getstate__(self) -> State:
        state = {"version": self._stored_state_version, **self._stored_state()}
        attributes = all_attributes(object.__getstate__(self))
        others = {name: value for name, value in attributes.items() if name not in self._own_attributes}
        return state | {"attributes": others} if others else state

    def __setstate__(self, state: State) -> None:
        name, version = type(self).__name__, state.get("version")
        if version not in range(1, self._stored_state_version + 1):
            raise ValueError(
                f"this {name} was pickled in version {version} of its format, but this Argand reads only up to "
                f"version {self._stored_state_version}"
            )
        try:
            self._load_stored_state(state)
        except KeyError as error:
            raise ValueError(f"the pickled {name} lacks {error}") from None
        for attribute, value in state.get("attributes", {}).items():
            object.__setattr__(self, attribute, value)


def all_attributes(default_state: Any) -> dict[str, Any]:
    """From what `object.__getstate__` gives, which is a pair if there are slots."""
    dictionary, slots = default_state if isinstance(default_state, tuple) else (default_state, None)
    return {**(dictionary or {}), **(slots or {})}
