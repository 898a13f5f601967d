"""Labels and numbers as they are shown to people."""

# Between these, a float has at least six figures before its point, and every one of them is exact.
_LEAST_SHOWN_WHOLE = 1e5
_MOST_SHOWN_WHOLE = 1e15
_MOST_BITS_FOR_STR = 2000  # str() may refuse a longer integer
_LEAST_ROUNDED_INTEGER = 10**20
_ELLIPSIS = "..."


def printable(label: object) -> str:
    """`label` as text, with anything that could steer a terminal escaped."""
    text = number(label) if type(label) is int else str(label)
    return "".join(char if char.isprintable() else _escaped(char) for char in text)


def _escaped(char: str) -> str:
    return char.encode("unicode_escape").decode()


def number(value: float) -> str:
    """An integer in full; a float to six figures, or to the unit if it has more."""
    if isinstance(value, int):
        if value.bit_length() <= _MOST_BITS_FOR_STR:
            return str(value)
        from decimal import Decimal

        return str(Decimal(value))
    if _LEAST_SHOWN_WHOLE <= abs(value) < _MOST_SHOWN_WHOLE:
        return f"{value:.0f}"
    return f"{value:.6g}"


def brief_number(value: float) -> str:
    """As `number`, but an integer too long for a drawing is rounded too."""
    if isinstance(value, int) and value >= _LEAST_ROUNDED_INTEGER:
        from decimal import Decimal

        return f"{Decimal(value):.5e}"
    return number(value)


def shortened(text: str, most: int) -> str:
    """`text` without its middle if it is too long. Labels tend to differ at one end or the other."""
    if len(text) <= most:
        return text
    kept = (most - len(_ELLIPSIS)) // 2
    return text[:kept] + _ELLIPSIS + text[-kept:]
