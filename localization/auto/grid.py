"""The places where a phone may be: square cells around the survey, in blocks of neighbours."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy.spatial import KDTree
from scipy.special import log_expit

from localization.arrays import Floats, Ints, Singles
from localization.density import dense_areas
from localization.geometry import distinct_rows
from localization.storeys import find_storeys

BLOCK_CELLS, TILE_CELLS, PATCH_CELLS = 256, 64, 16
"""Compact parts of a storey. The map is built by the block, and kriged and scored by the tile.
One cell of each patch is scored first, to find the tiles that matter."""

_FEWEST_CELLS = 2000
_MOST_CELLS = 30_000
_MOST_CELLS_PER_RP = 4
"""Raises `_MOST_CELLS` for a large survey."""
_COARSE_STEP = 2 / 3
"""The widest cells of the coarse grid, in spacings, unless the fine grid's are wider."""
_LEAST_SPACING_M = 1.0
_REACH = (2.2, 1.1)
"""How far from an RP the cells go, in spacings: in an irregular survey, and in a regular one."""
_FARTHEST_REACH = 8
"""In spacings, the most that `reach_m` can ask for."""
_CELLS_PER_REACH = 10
"""Finer cells add nothing where the surveyed paths leave gaps as wide as `reach_m`."""
_DENSITY_POWER = 0.7
"""The prior is the density of RPs to this power, since people go roughly where the survey went.
A survey with a dense area shows only where the surveyor took more care, so its power is 0."""


@dataclass(frozen=True)
class CellGrid:
    """Cells by (block, cell). A storey's last block is padded with cells of prior 0."""

    points: Floats
    log_prior: Singles
    step_m: float
    spacing_m: float
    """The survey's typical distance between RPs."""

    @cached_property
    def tree(self) -> KDTree:
        """Of all cells, block after block."""
        return KDTree(self.points.reshape(-1, 3), balanced_tree=False)

    @cached_property
    def probes(self) -> Ints:
        """For each patch, the number of the cell nearest to its middle."""
        patches = self.points.reshape(-1, PATCH_CELLS, 3)
        off_middle = ((patches - patches.mean(axis=1, keepdims=True)) ** 2).sum(axis=2)
        return PATCH_CELLS * np.arange(len(patches)) + off_middle.argmin(axis=1)


def build_grids(
    rps: Floats, cells_per_spacing: int, reach_m: float = 0
) -> tuple[CellGrid, CellGrid]:
    """A grid finer than the survey, on each storey of these distinct (n, 3) positions.

    It goes at least `reach_m` from the RPs. The second grid has cells up to twice as wide, which
    is enough for cross-validation.
    """
    return _grids(rps.astype(float).tobytes(), cells_per_spacing, reach_m)


@lru_cache(maxsize=1)  # The surveys of a sweep mostly have the same RPs.
def _grids(packed: bytes, cells_per_spacing: int, reach_m: float) -> tuple[CellGrid, CellGrid]:
    rps = np.frombuffer(packed).reshape(-1, 3).copy()
    heights_m, storey_of_rp = find_storeys(rps)
    storeys = [rps[storey_of_rp == number] for number in range(len(heights_m))]
    nearest_m, third_m = np.vstack([_gaps_m(storey) for storey in storeys]).T
    spacing_m = max(float(np.median(third_m)), _LEAST_SPACING_M)
    reach_m = min(reach_m, _FARTHEST_REACH * spacing_m)
    # The share of RPs whose three nearest neighbours are equally far, as on a square grid.
    regularity = float(np.mean(nearest_m > 0.9 * third_m))
    power = 0 if dense_areas(rps)[0].any() else _DENSITY_POWER

    def cover(step_m: float) -> list[Floats]:
        shape = max(spacing_m, step_m), step_m, regularity, power, reach_m
        return [_cover(each, *shape) for each in storeys]

    def grid(step_m: float) -> CellGrid:
        cells = _in_patches(np.array([b for storey in cover(step_m) for b in _blocks(storey)]))
        points, log_prior = cells[..., :3].copy(), cells[..., 3].astype(np.float32)
        return CellGrid(points, log_prior, step_m, spacing_m)

    area = sum(map(len, cover(spacing_m)))  # in square spacings
    most_cells = max(_MOST_CELLS, _MOST_CELLS_PER_RP * len(rps))
    n_cells = np.clip(area * cells_per_spacing**2, _FEWEST_CELLS, most_cells)
    step_m = max(spacing_m * float(np.sqrt(area / n_cells)), reach_m / _CELLS_PER_REACH)
    coarse_m = min(2 * step_m, max(_COARSE_STEP * spacing_m, reach_m / 4))
    return grid(step_m), grid(max(step_m, coarse_m))


def _gaps_m(rps: Floats) -> Floats:
    """From each RP to its nearest and third nearest. On a square grid, both are the spacing."""
    return KDTree(rps[:, :2]).query(rps[:, :2], np.minimum([2, 4], len(rps)))[0]


def _cover(
    rps: Floats, spacing_m: float, step_m: float, regularity: float, power: float, reach_m: float
) -> Floats:
    """Rows of x, y, z and log prior for the cells within reach of one storey's RPs."""
    gaps_m = _gaps_m(rps)[:, 1].clip(spacing_m, 3 * spacing_m)
    reach = np.interp(regularity, (0, 1), _REACH)
    xy = _lattice_near(rps[:, :2], max(reach * gaps_m.max(), reach_m), step_m)
    distances_m, near = KDTree(rps[:, :2]).query(xy, range(1, min(12, len(rps)) + 1))
    away = distances_m / gaps_m[near]
    inside = (away.min(axis=1) < reach) | (distances_m[:, 0] < reach_m)
    # Gaussians with an SD of half a spacing: they sum to 1 within a grid, and 1/2 at its edge.
    kernels = np.exp(-2 * away[inside] ** 2) * 2 / np.pi
    log_prior = power * np.log((kernels / gaps_m[near[inside]] ** 2).sum(axis=1))
    # A regular survey fills its area, so the prior falls sharply (logistically) at its edge.
    log_prior += log_expit(8 * regularity * np.log(kernels.sum(axis=1) / 0.4))
    return np.column_stack([xy[inside], np.full(len(kernels), np.median(rps[:, 2])), log_prior])


def _lattice_near(xy: Floats, reach_m: float, step_m: float) -> Floats:
    """Lattice points, among them all within reach. The ground between far sites costs nothing."""
    side = int(np.ceil(reach_m / step_m))
    squares = distinct_rows(np.floor(xy / (side * step_m)))[0]
    squares = distinct_rows((squares[:, None] + _square(3) - 1).reshape(-1, 2))[0]
    return (side * squares[:, None] + _square(side)).reshape(-1, 2) * step_m


def _square(side: int) -> Ints:
    return np.indices((side, side)).reshape(2, -1).T


def _blocks(cells: Floats) -> list[Floats]:
    """Cut across the longer side until each part is one block."""
    n_blocks = -(-len(cells) // BLOCK_CELLS)
    if n_blocks > 1:
        along = cells[:, np.ptp(cells[:, :2], axis=0).argmax()]
        parts = np.split(cells[along.argsort(kind="stable")], [n_blocks // 2 * BLOCK_CELLS])
        return [block for part in parts for block in _blocks(part)]
    block = np.resize(cells, (BLOCK_CELLS, 4))
    block[len(cells) :, 3] = -np.inf
    return [block]


def _in_patches(blocks: Floats) -> Floats:
    """Each block's cells in a new order, from halving it in the same way down to patches."""
    parts = blocks
    while parts.shape[1] > PATCH_CELLS:
        x_m, y_m = parts[..., 0], parts[..., 1]
        along = np.where((np.ptp(x_m, axis=1) >= np.ptp(y_m, axis=1))[:, None], x_m, y_m)
        parts = parts[np.arange(len(parts))[:, None], along.argsort(kind="stable")]
        parts = parts.reshape(2 * len(parts), -1, 4)
    return parts.reshape(blocks.shape)
