"""Above the plan: the tools, the options of the active one, and the chosen AP's settings."""

from collections.abc import Callable
from typing import Any

from nicegui import ui

from simulator.building.materials import BUILT_IN
from simulator.scenario.radio import BANDS, AccessPoint
from wallwave.lab.editor import ap_edits, knobs
from wallwave.lab.editor.bench import Bench, radio_names
from wallwave.lab.editor.controls import Choice, Mirror, field, toggle
from wallwave.lab.editor.tab import Tab
from wallwave.lab.editor.tools import TOOLS

_WALL_MATERIALS = [name for name in BUILT_IN if name != "concrete-floor"]
_BANDS = {band: f"{band} GHz" for band in BANDS} | {"ble": "BLE"}


class Toolbar:
    def __init__(self, tab: Tab, on_tool: Callable[[str], object]) -> None:
        self._tab = tab
        self._materials = {key: tool.material for key, tool in TOOLS.items()}
        self._tool = toggle({key: tool.label for key, tool in TOOLS.items()}, "move")
        self._tool.classes("toolbox").on_value_change(tab.refresh)
        self._tool.on_value_change(lambda event: on_tool(event.value))
        with ui.element().classes("tools"):
            self._ap = ApForm(tab)
            self._room_name = field(ui.input("Room name"))
            self._material = Choice("Material", self._take_material)
            self._widths = {
                key: field(ui.number("Width (m)", value=tool.width_m, min=0.1, step=0.1))
                for key, tool in TOOLS.items()
                if tool.width_m
            }
            self._clear = ui.button("Clear the route").props("no-caps outline")
            self._clear.on_click(lambda: tab.edit(lambda _: {"test.walks": None}))
            ui.element().classes("gap")
            self._floors = Choice("Floor", lambda floor: tab.look(floor=floor, ap=None))
            self._maps = Choice("Map", lambda name: tab.look(ap=name or None))
        self._hint = ui.label().classes("hint")
        self._caution = ui.label().classes("hint mistake")
        tab.follow(self._show)

    def take_options(self, tool: str) -> dict[str, Any]:
        """The options of a `Stroke` with this tool. A room's name serves once."""
        options: dict[str, Any] = {"material": self._materials[tool]}
        if tool in self._widths:
            options["width_m"] = self._widths[tool].value or TOOLS[tool].width_m
        if tool == "room":
            options["name"], self._room_name.value = self._room_name.value, ""
        return options

    def _take_material(self, material: str) -> None:
        self._materials[self._tool.value] = material

    async def _show(self, bench: Bench) -> None:
        key, sim = self._tool.value, bench.sim
        tool = TOOLS[key]
        self._hint.text = tool.hint
        self._caution.text = knobs.about_materials(sim) if tool.material else ""
        self._ap.show(bench.chosen_ap if key in ("move", "add") else None)
        self._room_name.visible = key == "room"
        self._clear.visible = key == "route" and bool(bench.route)
        for owner, width in self._widths.items():
            width.visible = owner == key
        materials = [*_WALL_MATERIALS, *bench.scenario.materials] if tool.material else []
        if self._materials[key] not in materials:
            self._materials[key] = tool.material
        self._material.show({name: name for name in materials}, self._materials[key] or None)
        floors = {n: str(sim.first_floor + n) for n in range(len(sim.building.floors))}
        self._floors.show(floors, bench.view.floor)
        maps = {"": "strongest AP"} | {name: name for name in radio_names(sim)}
        self._maps.show(maps, bench.view.ap or "")


class ApForm:
    """One AP's name, power and band. What is typed counts on Enter, or on leaving the box."""

    def __init__(self, tab: Tab) -> None:
        self._tab = tab
        self._shown = ""
        with ui.element().classes("tools") as self._row:
            self._name = Mirror(field(ui.input("AP name")).on("change", self._rename))
            self._power = Mirror(field(ui.number("Power (dBm)")).on("change", self._set_power))
            self._band = Choice("Band", self._set_band)

    def show(self, ap: AccessPoint | None) -> None:
        self._row.visible = ap is not None
        if ap is not None:
            self._shown = ap.name
            self._name.set(ap.name)
            self._power.set(ap.radiated_dbm)
            self._band.show(_BANDS, ap_edits.band_of(ap))

    async def _rename(self) -> None:
        old, new = self._shown, self._name.element.value.strip() or self._shown
        if await self._tab.change(
            lambda b: b.edited(ap_edits.rename(b.sim, old, new)).choosing(new)
        ):
            self._shown = new

    async def _set_power(self) -> None:
        name, power_dbm = self._shown, self._power.element.value
        await self._tab.edit(lambda sim: ap_edits.change(sim, name, power_dbm=power_dbm))

    async def _set_band(self, band: str) -> None:
        name = self._shown
        await self._tab.edit(lambda sim: ap_edits.set_band(sim, [name], band))
