"""--plot: the ratio of each reading to the reference's, along the candidates."""

from pathlib import Path
from statistics import median
from typing import Any

from costsearch._core import printable, shortened, show
from costsearch._search import Search
from costsearch._strategy.render import LITERAL
from costsearch.cli._pictures import IMAGE_FORMATS, PictureOutput
from costsearch.cli.bisect.reporting._wording import Wording

_INCHES = (9, 5)
_LONGEST_NAME = 24
_MOST_TICKS = 12


class Plot(Wording):
    """Made before the search runs, so that a picture which cannot be delivered is refused at once."""

    def __init__(self, path: str, search: Search[Any]) -> None:
        super().__init__(search)
        if not self._settings.metric:
            raise ValueError("--plot draws ratios, so it needs a --metric with no fixed limit")
        if Path(path).suffix[1:].lower() not in IMAGE_FORMATS:
            raise ValueError(f"--plot must end in .svg or .png, not {show(path)}")
        self._output = PictureOutput(path, None, IMAGE_FORMATS, option="--plot")

    def write(self) -> None:
        self._output.write_figure(self._draw)

    def _draw(self, figure: Any) -> None:
        figure.set_size_inches(_INCHES)
        figure.set_layout_engine("constrained")
        axes = figure.subplots()
        ratios = self._ratios()
        places = sorted(ratios)
        axes.axhline(1, color="grey", linewidth=0.8)
        dots = [(place, ratio) for place in places for ratio in ratios[place]]
        axes.scatter(
            [place for place, _ in dots], [ratio for _, ratio in dots], s=14, alpha=0.4, label="one pair"
        )
        axes.plot(places, [median(ratios[place]) for place in places], "k_-", linewidth=0.8, label="median")

        result = self._search.result
        if result.status == "found":
            axes.axvline(self._place(result.first_fail), color="tab:red", linestyle="--", label="the change")
            axes.set_title(f"The reading changes at {self._short_name(result.first_fail)}", **LITERAL)
        elif result.gradual:
            span = self._place(result.last_pass), self._place(result.first_fail)
            axes.axvspan(*span, color="tab:red", alpha=0.1, label="the gradual change")
        ticks = range(places[0], places[-1] + 1, 1 + (places[-1] - places[0]) // _MOST_TICKS)
        names = [self._short_name(self._space.label(place)) for place in ticks]
        axes.set_xticks(ticks, names, rotation=45, ha="right", **LITERAL)
        axes.set_ylabel("reading / reference's reading")
        axes.legend()

    def _ratios(self) -> dict[int, list[float]]:
        """By the place of the candidate. The reference's own is 1."""
        ratios = {self._place(self._search.reference): [1.0]}
        for candidate, own, reference in self._pairs_with_reference():
            ratios.setdefault(self._place(candidate), []).append(own / reference)
        return ratios

    def _place(self, candidate: Any) -> int:
        return self._space.locate("candidate", candidate)

    def _short_name(self, candidate: Any) -> str:
        return shortened(printable(self.name(candidate)), _LONGEST_NAME)
