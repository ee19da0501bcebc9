"""The README's chart: what each month cost us, beside the peer's recipe."""

from dataclasses import dataclass

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure

SIDES = {"docdelta": "#1a6fb5", "The peer's recipe": "#b0b7bf"}


@dataclass
class Month:
    """Each pair is ours, then the peer's."""

    tag: str
    seconds: tuple[float, float]
    chunks: tuple[int, int]


def draw(months, path):
    figure = Figure(figsize=(8, 2.6), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    places = np.arange(len(months))
    for axes, title, field in zip(panels, ("Seconds", "Chunks embedded"), ("seconds", "chunks"), strict=True):
        for side, (name, colour) in enumerate(SIDES.items()):
            values = [getattr(month, field)[side] for month in months]
            bars = axes.barh(places + 0.4 * side - 0.2, values, 0.38, color=colour, label=name)
            axes.bar_label(bars, fmt="{:,.0f}", padding=3)
        axes.set_title(title, loc="left")
        axes.set(xticks=[], yticks=places, yticklabels=[month.tag for month in months], xmargin=0.18)
        axes.spines[["top", "right", "bottom"]].set_visible(False)
        axes.tick_params(left=False)
    panels[0].invert_yaxis()
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "docdelta"}):
        figure.savefig(path, metadata={"Date": None})
