"""The pure-Python kernels: the readable statement of each method.

Candidates are positions 0..n-1, and a range lo..hi leaves out hi. Guessing k leaves lo..k at the price
``failing[k]``, or k+1..hi at ``passing[k]``. A tree is the list of its guesses in preorder.
"""

from costsearch._kernels.python import classic, columns, expected, frontier, greedy, interval, walk

__all__ = ["classic", "columns", "expected", "frontier", "greedy", "interval", "walk"]
