"""Where pictures are shown: by matplotlib, which is optional and slow to import, or in a notebook."""

from importlib import import_module
from typing import Any

# Labels are never mathtext or TeX.
LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}
POINTS_PER_INCH = 72


def require_matplotlib(module: str) -> Any:
    try:
        import_module("matplotlib")
        return import_module(f"matplotlib.{module}")
    except ImportError as error:
        hint = "plots need matplotlib (the 'plot' extra); install it with: pip install matplotlib"
        raise ImportError(hint, name="matplotlib") from error


def plot(drawing: Any, ax: object) -> Any:
    """Draws a tree or a heat map on `ax`, or on a new figure that pyplot, and so a notebook, will show."""
    if ax is None:
        return drawing.fill(require_matplotlib("pyplot").figure())
    if not isinstance(ax, require_matplotlib("axes").Axes):
        raise TypeError(f"ax must be a matplotlib Axes or None, not {type(ax).__name__}")
    return drawing.draw(ax)


def notebook_html(tag: str, html: str) -> str:
    """Notebooks typeset whatever stands between two dollar signs, unless it has one of these classes."""
    return f'<{tag} class="tex2jax_ignore mathjax_ignore" style="line-height: 1.2">{html}</{tag}>'
