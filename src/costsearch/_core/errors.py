"""The package's one exception, the limits that raise it, and errors that name an argument."""

from typing import NamedTuple, TypeVar

# The most candidates that are ever listed or walked one by one.
MOST_EXPLICIT = 10**7


class TooLargeError(ValueError):
    """The work is past a stated limit. The message gives the need, the limit and the way out.

    Example:
        >>> import costsearch as cs
        >>> cs.get_money_amount(10**18)  # doctest: +ELLIPSIS
        Traceback (most recent call last):
        costsearch._core.errors.TooLargeError: the classic game is solved up to 10**17, not ...
    """


_Error = TypeVar("_Error", bound=Exception)


class Argument(NamedTuple):
    """The name of an argument in a message. The commands word it as their own option."""

    name: str
    value: str | None = None

    def __str__(self) -> str:
        return self.name if self.value is None else f"{self.name}={self.value!r}"


Piece = str | Argument


def worded(kind: type[_Error], *pieces: Piece) -> _Error:
    """An error whose message is these pieces, and which keeps them apart for `pieces_of`."""
    error = kind("".join(map(str, pieces)))
    vars(error)["_pieces"] = pieces
    return error


def pieces_of(error: BaseException) -> tuple[Piece, ...]:
    return getattr(error, "_pieces", (str(error),))


def check_explicit(count: int, subject: str, way_out: str = "use fewer") -> None:
    if count > MOST_EXPLICIT:
        raise TooLargeError(f"{subject} takes at most {MOST_EXPLICIT:,} candidates, not {count:,}; {way_out}")
