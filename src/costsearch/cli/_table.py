"""costsearch table: the least cost of every range, or one of them worked out."""

import argparse
from contextlib import suppress
from typing import Any

from costsearch._core import Problem, length, position_of, show
from costsearch._strategy import cells_of, cost_table, render
from costsearch.cli._console import long_work, note
from costsearch.cli._pictures import IMAGE_FORMATS, PictureOutput, add_output_options
from costsearch.cli._problems import add_problem_options, problem_from, read_n

_FORMATS = ("text", "csv", *IMAGE_FORMATS)
_MOST_SHOWN_WHOLE = 100
_SAMPLE_STEPS = 10


def add_parser(commands: Any) -> None:
    parser = commands.add_parser("table", help="the least cost of every range, as a grid, CSV or heat map")
    add_problem_options(parser)
    parser.add_argument(
        "--explain", nargs=2, metavar=("LO", "HI"), help="work out each first guess in LO..HI"
    )
    add_output_options(parser, _FORMATS)
    parser.set_defaults(run=_run)


def _run(args: argparse.Namespace) -> int:
    output = PictureOutput(args.output, args.format, _FORMATS)
    if args.explain and output.format != "text":
        raise ValueError(f"--explain prints text, not {output.format}")
    problem = problem_from(args)
    explained = _read_range(problem, *args.explain) if args.explain else None
    limits = {"threads": args.threads, "max_memory": args.max_memory}
    with long_work() as progress:
        cells = cells_of(cost_table(problem, args.objective, progress=progress, **limits))
    n = length(problem.candidates)
    if explained:
        output.write_lines(render.working_lines(cells, *explained, output.screen))
    elif output.format == "csv":
        output.write_lines(render.csv_lines(cells))
    elif output.format != "text":
        output.write_figure(render.HeatMap(cells).fill)
    else:
        is_sample = n > _MOST_SHOWN_WHOLE
        grid = render.Grid(cells, _SAMPLE_STEPS if is_sample else n)
        output.write_lines(render.grid_lines(grid, output.screen))
        if is_sample:
            note("this grid is a sample; --format csv has every cell")
    return 0


def _read_range(problem: Problem, first_text: str, last_text: str) -> tuple[int, int]:
    """The positions [lo, hi), from one typed candidate to another."""
    first = _position(problem, first_text)
    last = _position(problem, last_text)
    if first > last:
        raise ValueError("--explain: LO must not come after HI")
    return first, last + 1


def _position(problem: Problem, text: str) -> int:
    """A candidate as it is typed: a label, or a number in any spelling."""
    for read in (str, int, read_n, float):
        with suppress(ValueError):
            position = position_of(problem, read(text))
            if position is not None:
                return position
    first = problem.candidates[0]
    last = problem.candidates[-1]
    raise ValueError(f"--explain: {show(text)} is not one of the candidates, {show(first)}..{show(last)}")
