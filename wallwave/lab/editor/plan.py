"""The floor plan on the page, with its tools above it and the link budget under it."""

from nicegui import run, ui
from nicegui.events import GenericEventArguments

from wallwave.lab.editor import drawing
from wallwave.lab.editor.bench import Bench
from wallwave.lab.editor.tab import Tab
from wallwave.lab.editor.toolbar import Toolbar
from wallwave.lab.editor.tools import TOOLS, Stroke, with_ap_moved
from wallwave.lab.limits import MAX_PICTURE_PIXELS, MAX_UPLOAD_BYTES
from wallwave.lab.panels import budget_table

_DRAG_INTERVAL_S = 0.02
_MOST_LINKS_LISTED = 16


class Canvas(
    ui.element, component="plan.js", dependencies=["camera.js", "tracing.js", "walkers.js"]
):
    """Draws its props, and reports pointer events in metres."""


def _budget_html(bench: Bench) -> str:
    """The mapped AP first, and then the strongest."""
    links = bench.sim.explain(
        bench.view.spot_in(bench.sim), bench.sim.first_floor + bench.view.floor
    )
    links.sort(key=lambda link: link.ap != bench.view.ap)
    return budget_table(links[:_MOST_LINKS_LISTED], bench.scenario.receiver.sensitivity_dbm)


class Plan:
    def __init__(self, tab: Tab) -> None:
        self._tab = tab
        self._toolbar = Toolbar(tab, lambda tool: self._canvas.props.update(tool=tool))
        self._canvas = Canvas()
        limits = {"bytes": MAX_UPLOAD_BYTES, "pixels": MAX_PICTURE_PIXELS}
        self._canvas.props.update(tool="move", legend=drawing.legend(), limits=limits)
        self._canvas.on("moved", self._on_move, throttle=_DRAG_INTERVAL_S)
        self._canvas.on("used", self._on_use)
        self._canvas.on("complained", lambda event: tab.complain(event.args))
        tab.play = lambda tracks: self._canvas.props.update(tracks=tracks)
        self._where = ui.label().classes("heading")
        self._budget = ui.html(sanitize=False).classes("budget")
        tab.follow(self._show)

    async def _show(self, bench: Bench) -> None:
        sim, view = bench.sim, bench.view
        # Worked out together, so that the browser gets one update and not two.
        signal, self._budget.content = await run.io_bound(
            lambda: (drawing.signal_drawing(bench), _budget_html(bench))
        )
        where = "Link budget at the star ({:.10g}, {:.10g})".format(*signal["spot"])
        if len(sim.building.floors) > 1 or sim.first_floor:
            where += f", floor {sim.first_floor + view.floor}"
        self._where.text = where
        floor = drawing.floor_drawing(sim.building.floors[view.floor])
        # Another building starts with the whole floor in view.
        building = str(id(bench.draft.first_view))
        self._canvas.props.update(floor=floor, signal=signal, building=building)

    async def _on_move(self, event: GenericEventArguments) -> None:
        move = event.args
        self._tab.dragging = move["held"]
        if move["ap"] is None:
            await self._tab.look(at=move["at"])
        else:
            await self._tab.change(
                lambda bench: with_ap_moved(bench, move["ap"], move["at"], move["gesture"])
            )

    async def _on_use(self, event: GenericEventArguments) -> None:
        tool = event.args.pop("tool")
        if tool == "route":
            self._tab.show_walk()
        stroke = Stroke(**event.args, **self._toolbar.take_options(tool))
        await self._tab.change(lambda bench: TOOLS[tool].use(bench, stroke))
