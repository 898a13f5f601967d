"""The public solvers, and the strategies and cost tables that they return.

`stored` has their JSON and `render` their pictures; both load on use.
"""

from costsearch._strategy.api import cost_table, greedy, midpoint, money_amounts, solve
from costsearch._strategy.referee import Referee
from costsearch._strategy.strategy import Node, Step, Strategy, chooser_of, is_slow_to_walk
from costsearch._strategy.table import CostTable, cells_of

__all__ = [
    "CostTable",
    "Node",
    "Referee",
    "Step",
    "Strategy",
    "cells_of",
    "chooser_of",
    "cost_table",
    "greedy",
    "is_slow_to_walk",
    "midpoint",
    "money_amounts",
    "solve",
]
