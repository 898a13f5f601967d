"""The classic game's one function. It stands apart so that using it loads a single kernel, and no more."""

from costsearch import _kernels

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import SupportsIndex
else:
    SupportsIndex = int


def get_money_amount(n: SupportsIndex) -> int:
    """Solves the classic game: a number is hidden in 1..n, and a wrong guess g costs g.

    Args:
        n: An integer from 1 to 10**17.

    Returns:
        The least cash that guarantees a win.

    Raises:
        TypeError, ValueError: `n` is not an integer, or is below 1.
        TooLargeError: `n` is above 10**17.

    Example:
        >>> import costsearch as cs
        >>> cs.get_money_amount(10)
        16
    """
    if type(n) is not int or not 1 <= n <= _kernels.LARGEST_CLASSIC:
        from costsearch._core.inputs import read_count
        from costsearch._solvers import classic

        n = read_count("n", n)
        classic.check_top(n)
    return _kernels.twins.classic.worst_cost(1, n)
