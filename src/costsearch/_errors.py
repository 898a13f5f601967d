"""The package's one exception, and the limits that raise it."""

from costsearch._pickles import public

# The most candidates that are ever listed or walked one by one.
MOST_EXPLICIT = 10**7
DEFAULT_MAX_MEMORY = 4 << 30


@public
class TooLargeError(ValueError):
    """The work is past a stated limit. The message gives the need, the limit and the way out.

    Example:
        >>> import costsearch as cs
        >>> cs.get_money_amount(10**18)  # doctest: +ELLIPSIS
        Traceback (most recent call last):
        costsearch.TooLargeError: the classic game is solved up to 10**17, not ...; use a smaller range
    """


def check_explicit(count: int, subject: str, way_out: str) -> None:
    if count > MOST_EXPLICIT:
        raise TooLargeError(f"{subject} takes at most {MOST_EXPLICIT:,} candidates, not {count:,}; {way_out}")


def check_memory(need: int, limit: int, subject: str, way_out: str) -> None:
    if need > limit:
        raise TooLargeError(
            f"{subject} needs {describe_bytes(need)}, but max_memory is {describe_bytes(limit)}; "
            f"raise max_memory, or {way_out}"
        )


def describe_bytes(count: int) -> str:
    for unit, shift in (("GiB", 30), ("MiB", 20)):
        if count >> shift:
            return f"{count:,} bytes ({count / (1 << shift):,.1f} {unit})"
    return f"{count:,} bytes"
