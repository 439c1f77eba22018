"""NumPy records declared as classes, so that a type checker knows their fields."""

import typing
from typing import Annotated, Protocol, TypeVar

import numpy as np

T = TypeVar("T")

# A field that is an array is `Annotated[np.ndarray, its dtype, *its shape]`.
Int8 = Annotated[int, "i1"]
Int32 = Annotated[int, "i4"]
Int64 = Annotated[int, "i8"]


class Records(Protocol[T]):
    """An array of records as compiled code sees it, with each field as an attribute."""

    def __len__(self) -> int: ...
    def __getitem__(self, row: int, /) -> T: ...
    def __setitem__(self, row: int, record: T, /) -> None: ...


def dtype_of(record: type) -> np.dtype:
    fields = []
    for name, hint in typing.get_type_hints(record, include_extras=True).items():
        kind, *shape = typing.get_args(hint)[1:] or [dtype_of(hint)]
        fields.append((name, kind, tuple(shape)))
    return np.dtype(fields, align=True)
