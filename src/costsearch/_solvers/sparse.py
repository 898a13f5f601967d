"""The least expected cost for irregular prices, with no table. docs/methods/sparse.md has the proof."""

from costsearch import _kernels
from costsearch._core.errors import MOST_EXPLICIT, TooLargeError, check_explicit
from costsearch._core.model import Model
from costsearch._solvers import expected
from costsearch._solvers._base import NO_LIMIT, Limits, Meter, describe_bytes
from costsearch._solvers.chooser import Chooser, Listed

_BYTES_PER_CANDIDATE = 40  # the prices and weights as floats, their sums, and the tree
_USUAL_BYTES_PER_CANDIDATE = {"compiled": 300, "python": 2000}  # in all; enough for random prices
_PYTHON_MICROSECONDS_PER_CANDIDATE = 100

# The limits under "auto". Work is counted in guesses scanned, and irregular prices take a few hundred each.
_LEAST_CANDIDATES = 3000
_MOST_SURVIVORS = 256  # more in one range means that prices tie, or are smooth
_MOST_WORK_PER_CANDIDATE = 3000
_CELLS_PER_WORK = 10  # at one unit for this many cells, it takes about a twentieth of the table's time
_QUICK_WORK = {"compiled": 10**9, "python": 10**7}


def solve(model: Model, limits: Limits, meter: Meter) -> Chooser:
    check_explicit(model.n, "the sparse method")
    return _search(model, limits, meter.part(), NO_LIMIT, NO_LIMIT)


def attempt(model: Model, limits: Limits, meter: Meter) -> Chooser | None:
    if not _LEAST_CANDIDATES <= model.n <= MOST_EXPLICIT:
        return None
    most_work = _MOST_WORK_PER_CANDIDATE * model.n
    if expected.fits(model, limits):
        most_work = min(most_work, _kernels.cell_count(model.n) // _CELLS_PER_WORK)
    if limits.must_be_quick:
        most_work = min(most_work, _QUICK_WORK[_kernels.backend()])
    try:
        return _search(model, limits, meter.part(0.5), most_work, _MOST_SURVIVORS)
    except _kernels.OutOfSteps:
        return None
    except TooLargeError:
        if expected.bytes_needed(model.n) <= limits.memory:
            return None
        raise  # the table would be refused too, for a far larger need


def _search(
    model: Model, limits: Limits, report: _kernels.Report, most_work: int, most_survivors: int
) -> Chooser:
    subject = f"the sparse method for {model.n:,} prices"
    usual = _USUAL_BYTES_PER_CANDIDATE[_kernels.backend()] * model.n
    need = f"about {describe_bytes(usual)} if they are irregular" if usual > limits.memory else "more memory"
    with limits.memory_beside(_BYTES_PER_CANDIDATE * model.n, subject, need) as allowance:
        _kernels.warn_if_slow(_PYTHON_MICROSECONDS_PER_CANDIDATE * model.n)
        pricing = model.weighted_pricing
        return Listed(_kernels.twins.sparse.solve(pricing, most_work, most_survivors, allowance, report))
