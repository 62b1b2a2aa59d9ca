import re

from matplotlib import rc_context
from matplotlib.figure import Figure

from wallwave.display import style
from wallwave.lab.layers import layered_svg


def chart(top, label):
    figure = Figure()
    ax = figure.add_subplot(ylim=(0, 10), xlabel=label, title=f"Up to {top}")
    style.colour_bar(ax, ax.imshow([[0, top]], aspect="auto"), "dB")
    return figure


def texts(svg):
    """Each with its place."""
    return sorted(re.findall(rb"<text.*?</text>", svg))


def test_reused_axes_carry_the_labels_of_a_plain_drawing():
    with rc_context({"svg.fonttype": "none"}):
        for case in ((1, "x"), (1, "x"), (50, "x"), (50, "y")):
            plain = texts(style.render(chart(*case), "svg"))
            assert len(plain) > 10 and texts(layered_svg(chart(*case), "test")) == plain
