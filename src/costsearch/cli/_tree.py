"""costsearch tree: the optimal decision tree, with running totals and the dearest path marked."""

import argparse
from typing import Any

from costsearch._strategy import chooser_of, render
from costsearch.cli._pictures import IMAGE_FORMATS, PictureOutput, add_output_options
from costsearch.cli._problems import add_solve_options, solved
from costsearch.cli._values import read_depth

_FORMATS = ("text", "dot", "json", *IMAGE_FORMATS)


def add_parser(commands: Any) -> None:
    parser = commands.add_parser("tree", help="the optimal decision tree, as text or a drawing")
    add_solve_options(parser)
    parser.add_argument(
        "--max-depth",
        type=read_depth,
        metavar="D",
        help="the guesses shown on each path; default: all of a small tree, or 4",
    )
    add_output_options(parser, _FORMATS)
    parser.set_defaults(run=_run)


def _run(args: argparse.Namespace) -> int:
    output = PictureOutput(args.output, args.format, _FORMATS)
    if output.format == "json" and args.max_depth is not None:
        raise ValueError("JSON stores the whole strategy; leave out --max-depth")
    plan = solved(args)
    if output.format == "json":
        output.write_lines([plan.to_json()])
    elif output.format == "dot":
        output.write_lines([plan.to_dot(args.max_depth).rstrip()])
    elif output.format == "text":
        outline = render.Outline(plan.problem, chooser_of(plan), args.max_depth)
        output.write_lines(render.tree_lines(outline, output.screen))
    else:
        outline = render.Outline(plan.problem, chooser_of(plan), args.max_depth, render.MOST_DRAWN)
        output.write_figure(render.TreeDrawing(outline).fill)
    return 0
