"""The cheapest way to search an ordered range when every guess has a price."""

from costsearch import _version
from costsearch._errors import TooLargeError
from costsearch._kernels import backend
from costsearch._problem import Bisection, Game
from costsearch._search import SKIP, Result, Search
from costsearch._solve import cost_table, get_money_amount, greedy, midpoint, money_amounts, solve
from costsearch._strategy import Node, Step, Strategy
from costsearch._table import CostTable

__version__ = _version.VERSION
__all__ = [
    "SKIP",
    "Bisection",
    "CostTable",
    "Game",
    "Node",
    "Result",
    "Search",
    "Step",
    "Strategy",
    "TooLargeError",
    "backend",
    "cost_table",
    "get_money_amount",
    "greedy",
    "midpoint",
    "money_amounts",
    "solve",
]
