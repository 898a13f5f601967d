"""Compares a solution's answers with ours, and says what is wrong with the first that differs."""

from collections.abc import Iterator, Sequence

from costsearch._amount import get_money_amount
from costsearch._check.slips import ANSWERS_NEEDED, fitting_slips
from costsearch._check.solution import Response, Submission
from costsearch._core import Game
from costsearch._core.words import brief_number
from costsearch._solvers import Progress
from costsearch._strategy import solve

_KEEPS_STATE = "So an answer depends on earlier calls. Look for a table or a variable that outlives a call."
_LARGEST_OUT_OF_ORDER = 200  # a table that grows with each call may take long to fill in one


def describe_fault(solution: Submission, last_n: int, progress: Progress) -> list[str]:
    """Lines about the first fault, or none if all is right."""
    seconds = []
    with solution.asked(range(1, last_n + 1), is_shown=True) as responses:
        for response in responses:
            if not _is_right(response):
                break
            seconds.append(response.seconds)
            if callable(progress):
                progress(response.n / last_n)
    if _is_right(response):
        return _fault_out_of_order(solution, last_n)

    n = response.n
    lines = [f"Right for every n below {n}."] if n > 1 else []
    lines += _describe(response)
    if response.is_late:
        lines.append(_why_late(seconds, solution.timeout))
    elif n > 1 and _is_right(*_ask(solution, range(n, n + 1))):
        lines += [f"It is right when a fresh process asks for {n} alone.", _KEEPS_STATE]
    elif n <= ANSWERS_NEEDED and not isinstance(response.answer, str):
        lines += _name_slips(_ask(solution, range(1, min(ANSWERS_NEEDED, last_n) + 1)))
    return lines


def _fault_out_of_order(solution: Submission, last_n: int) -> list[str]:
    top = min(last_n, _LARGEST_OUT_OF_ORDER)
    falling = range(min(top, 10), 0, -3)
    leaping = range(top, 0, -(top // 3 + 1))[::-1]
    for numbers in (falling, leaping):
        for count, response in enumerate(_ask(solution, numbers), start=1):
            if not _is_right(response):
                asked = ", then ".join(map(str, numbers[:count]))
                order = f"Right from 1 to {last_n} in order, but not when a fresh process asks for {asked}."
                cause = [] if response.is_late else [_KEEPS_STATE]
                return [order, *_describe(response), *cause]
    return []


def _ask(solution: Submission, numbers: range) -> list[Response]:
    with solution.asked(numbers) as responses:
        return list(responses)


def _is_right(response: Response) -> bool:
    return response.answer == get_money_amount(response.n)


def _describe(response: Response) -> list[str]:
    n = response.n
    if isinstance(response.answer, str):
        return [f"n = {n}: your solution {response.answer}"]
    best = solve(Game(n))
    return [
        f"n = {n}: your solution gives {brief_number(response.answer)}, but the answer is {best.worst_cost}.",
        f"The best first guess is {best.first_guess}. To see why: costsearch table {n} --explain 1 {n}",
    ]


def _why_late(seconds: Sequence[float], timeout: float) -> str:
    """Judges a timeout by the times of the smaller n."""
    seconds = seconds or [0]
    start_up = min(seconds)  # a command pays this for every n
    last = seconds[-1] - start_up
    earlier = seconds[len(seconds) * 3 // 4] - start_up
    # From three quarters of n to n, even a time of n**5 grows less than fivefold.
    if last > timeout / 20 and last > 5 * earlier:
        return "Its time grows exponentially. Remember each range's cost, so that none is worked out twice."
    if seconds[-1] < timeout / 4:
        return "Its time did not build up to that, so look for a loop that never ends."
    return f"The n before took {seconds[-1]:.3f} s, so it is slow rather than stuck."


def _name_slips(responses: Sequence[Response]) -> Iterator[str]:
    answers = [response.answer for response in responses if not isinstance(response.answer, str)]
    slips = fitting_slips(answers)
    if len(slips) == 1:
        yield f"Your answers up to n = {len(answers)} fit a known slip: {slips[0]}"
    elif slips:
        yield f"Your answers up to n = {len(answers)} fit each of these slips:"
        yield from (f"- {slip}" for slip in slips)
