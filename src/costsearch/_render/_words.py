"""Labels and numbers as they are shown to people."""


def printable(label: object) -> str:
    """`label` as text, with anything that could steer a terminal escaped."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in str(label))


def number(value: float) -> str:
    """An integer in full; a float to six figures, or to the unit if it has more."""
    if isinstance(value, int):
        return str(value)
    return f"{value:.0f}" if 1e5 <= abs(value) < 1e15 else f"{value:.6g}"
