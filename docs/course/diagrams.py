"""Draw the SSAE, the ensemble and Classtering's plate diagram into docs/figures.

    python docs/course/diagrams.py

The first two are drawn from the package's table of layers and its rule for widths.
"""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle, FancyArrowPatch, FancyBboxPatch, Rectangle

from msaeclust.layers import Architecture, Widths
from msaeclust.multiresolution import draw_widths, member_streams

FIGURES = Path(__file__).resolve().parents[1] / "figures"
DIGITS = Architecture(n_features=64, widths=Widths((48, 24)), n_classes=10)
PART_COLOURS = {"encoder": "#9ecae9", "decoder": "#a9dba0", "classifier": "#ffc38a"}
INK, GREY = "0.15", "0.85"

type Point = tuple[float, float]


def canvas(width: float, height: float) -> tuple[Figure, Axes]:
    """A blank figure, whose coordinates are inches."""
    figure = Figure(figsize=(width, height), dpi=130)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(0, height))
    axes.set_axis_off()
    return figure, axes


def write(axes: Axes, x: float, y: float, text: str, size: float = 10, ha: str = "center") -> None:
    axes.text(x, y, text, fontsize=size, ha=ha, va="center", color=INK, math_fontfamily="cm")


def box(axes: Axes, x: float, y: float, width: float, height: float, colour: str) -> None:
    """A rectangle centred on (x, y)."""
    axes.add_patch(Rectangle((x - width / 2, y - height / 2), width, height, fc=colour, ec=INK))


def arrow(axes: Axes, start: Point, end: Point, route: str = "arc3") -> None:
    style = {"arrowstyle": "-|>", "mutation_scale": 12, "shrinkA": 0, "shrinkB": 0, "color": INK}
    axes.add_patch(FancyArrowPatch(start, end, connectionstyle=route, **style))


def draw_ssae(architecture: Architecture = DIGITS) -> Figure:
    """Fig. 1b of the paper. A layer's height is in proportion to its units."""
    layers = architecture.layers()
    figure, axes = canvas(1.45 * len(layers) + 1.25, 4.1)
    inches_per_unit = 1.9 / architecture.n_features
    places = {"rows": (0.6, 2.5)}

    def draw(name: str, units: int, caption: str, colour: str) -> None:
        (x, y), height = places[name], max(units * inches_per_unit, 0.25)
        box(axes, x, y, 0.5, height, colour)
        write(axes, x, y, str(units))
        write(axes, x, y + height / 2 + 0.25, f"{name}\n{caption}")

    draw("rows", architecture.n_features, "$x$ in [0, 1]", GREY)
    for layer in layers:
        x, y = places[layer.reads]
        if layer.part == "classifier":
            places[layer.name] = end, level = places["reconstruction"][0], 0.6
            arrow(
                axes,
                (x, y - max(layer.inputs * inches_per_unit, 0.25) / 2),
                (end - 0.25, level),
                "angle,angleA=90,angleB=0",
            )
            draw(layer.name, layer.units, f"{layer.activation}, softmax", PART_COLOURS[layer.part])
        else:
            places[layer.name] = x + 1.45, y
            arrow(axes, (x + 0.25, y), (x + 1.2, y))
            draw(layer.name, layer.units, layer.activation, PART_COLOURS[layer.part])

    for name, loss in [
        ("reconstruction", "$L_{ae}$: $\\hat x$ against $x$,\non all rows"),
        ("classifier", "$L_{cl}$: $\\hat y$ against $y$,\non labelled rows"),
    ]:
        x, y = places[name]
        write(axes, x + 0.45, y, loss, ha="left")
    for i, (part, colour) in enumerate(PART_COLOURS.items()):
        box(axes, 0.45, 0.95 - 0.3 * i, 0.2, 0.2, colour)
        write(axes, 0.65, 0.95 - 0.3 * i, f"$\\Theta_{i + 1}$: the {part}", ha="left")
    return figure


def draw_ensemble(n_features: int = 64, n_members: int = 3, seed: int = 1) -> Figure:
    """Algorithm 2, with the widths that the package draws under this seed."""
    figure, axes = canvas(8.5, 1.3 * n_members + 0.9)
    middle, inches_per_unit = 0.65 * n_members + 0.3, 1.05 / n_features
    members = [draw_widths(n_features, rng) for rng in member_streams(seed, n_members)]
    total = sum(widths.bottleneck for widths in members)

    box(axes, 0.55, middle, 0.7, 1.6, GREY)
    write(axes, 0.55, middle, f"rows\n$n \\times {n_features}$")
    left = 5.0
    for i, widths in enumerate(members):
        y, colour = middle + 1.3 * ((n_members - 1) / 2 - i), f"C{(0, 4, 3, 8, 9)[i % 5]}"
        arrow(axes, (0.9, middle), (1.6, y))
        layers = Architecture(n_features, widths, 1).layers()
        sizes = [("rows", n_features)]
        sizes += [(layer.name, layer.units) for layer in layers if layer.part != "classifier"]
        for j, (name, units) in enumerate(sizes):
            x = 1.8 + 0.45 * j
            box(axes, x, y, 0.32, units * inches_per_unit, colour if name == "bottleneck" else "w")
            axes.text(
                x,
                y,
                units,
                ha="center",
                va="center",
                fontsize=9,
                color="w" if name == "bottleneck" else INK,
            )
        width = 1.7 * widths.bottleneck / total
        box(axes, left + width / 2, middle, width, 0.9, colour)
        axes.text(left + width / 2, middle, widths.bottleneck, ha="center", va="center", color="w")
        arrow(axes, (x + 0.25, y), (5.0, middle + (y - middle) / 5))
        left += width
    arrow(axes, (left, middle), (7.3, middle))
    box(axes, 7.8, middle, 1.0, 0.6, GREY)
    write(axes, 7.8, middle, "k-means")
    top = 2 * middle + 0.02
    write(axes, 2.7, top, "SSAEs of random widths,\ntrained apart (lines 5-7)")
    write(
        axes,
        5.85,
        top,
        f"Their bottlenecks' outputs, side\nby side: $n \\times {total}$ (lines 8-9)",
    )
    write(axes, 7.8, top, "Clusters")
    return figure


VARIABLES = {
    r"\nu_s": (1.7, 3.65),
    r"\Lambda_s": (2.9, 3.65),
    r"\mu_s": (4.1, 3.65),
    r"\beta_s": (5.6, 3.65),
    r"\pi": (7.0, 3.65),
    "x_n": (2.1, 1.7),
    "y_n": (3.5, 1.7),
    "I_n": (5.6, 1.7),
    "c_n": (7.0, 1.7),
}
HYPERPARAMETERS = {
    "a^*, b^*": (1.7, 4.65),
    r"\mu^*, \nu^*": (4.1, 4.65),
    r"\gamma^*": (5.6, 4.65),
    r"\alpha^*": (7.0, 4.65),
    r"\Psi": (3.5, 0.5),
}
OBSERVED = {"y_n", "c_n"}
PARENTS = {
    r"\nu_s": ["a^*, b^*"],
    r"\Lambda_s": [r"\nu_s"],
    r"\mu_s": [r"\mu^*, \nu^*"],
    r"\beta_s": [r"\gamma^*"],
    r"\pi": [r"\alpha^*"],
    "I_n": [r"\pi", r"\beta_s"],
    "c_n": ["I_n"],
    "y_n": ["x_n", "I_n", r"\Lambda_s", r"\mu_s", r"\Psi"],
}
PLATES = {  # left, bottom, right and top
    "$S$ components": (1.1, 2.95, 6.2, 4.15),
    "$n$ rows": (1.1, 0.85, 7.8, 2.4),
    "if labelled": (6.35, 1.0, 7.65, 2.2),
}


def draw_plates() -> Figure:
    """The conditional distributions of the report's Section 2. Shaded nodes are observed."""
    figure, axes = canvas(8.5, 5.2)
    radius, places = 0.3, VARIABLES | HYPERPARAMETERS
    for name, (left, bottom, right, top) in PLATES.items():
        size = right - left, top - bottom
        plate = FancyBboxPatch((left, bottom), *size, "round,pad=0,rounding_size=0.1", fill=False)
        axes.add_patch(plate).set_edgecolor("0.5")
        write(axes, left + 0.1, bottom + 0.17, name, ha="left")
    for name, (x, y) in VARIABLES.items():
        axes.add_patch(Circle((x, y), radius, fc=GREY if name in OBSERVED else "w", ec=INK))
        write(axes, x, y, f"${name}$", 17)
    for name, (x, y) in HYPERPARAMETERS.items():
        axes.add_patch(Circle((x, y), 0.04, color=INK))
        write(axes, x, y + (0.24 if y > 1 else -0.24), f"${name}$", 15)
    for child, parents in PARENTS.items():
        for parent in parents:
            start, end = np.array(places[parent]), np.array(places[child])
            step = radius * (end - start) / np.linalg.norm(end - start)
            arrow(axes, tuple(start + step * (parent in VARIABLES)), tuple(end - step))
    write(axes, 5.6, 1.2, "$(s_n, l_n)$", 14)
    return figure


def words_in(figure: Figure) -> str:
    """All its text. Each file stores this, so that a test can tell when it is out of date."""
    return " | ".join(text.get_text() for text in figure.axes[0].texts)


DIAGRAMS = {"ssae": draw_ssae, "ensemble": draw_ensemble, "plates": draw_plates}

if __name__ == "__main__":
    for name, draw in DIAGRAMS.items():
        figure = draw()
        figure.savefig(FIGURES / f"diagram-{name}.png", metadata={"Description": words_in(figure)})
