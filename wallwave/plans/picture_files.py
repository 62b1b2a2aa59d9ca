"""Opening a picture of a plan: a raster image, or the page of a PDF."""

import math
import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from simulator.errors import InputError
from wallwave.plans.shapes import cad_library, read_bytes
from wallwave.tables.formats import refusing_unreadable

PICTURE_SUFFIXES = {".png", ".jpg", ".jpeg", ".pdf", ".pgm", ".bmp", ".gif", ".tif", ".tiff"}
MAX_PIXELS = 80_000_000
"""An A1 sheet at 300 dots an inch has 70 million."""
FINEST_PIXEL_M = 0.01
"""Tracing gains nothing from smaller pixels."""
_PDF_PIXELS = 25_000_000


def open_picture(path: Path, width_m: float) -> Image.Image:
    """The picture upright, in RGB or grey, and on white where it is transparent."""
    # Pillow warns of damaged metadata, which is not used, and of sizes, which are checked here.
    with refusing_unreadable(path), warnings.catch_warnings(action="ignore"):
        if path.suffix.lower() == ".pdf":
            return _pdf_page(path, width_m)
        try:
            file = Image.open(path)
        except Image.DecompressionBombError:
            raise _too_large(path) from None
        with file:
            if file.width * file.height > MAX_PIXELS:
                raise _too_large(path)
            image = ImageOps.exif_transpose(file) or file
        if image.mode.startswith("I"):  # 16 bits, which Pillow would clip rather than scale.
            return Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        if image.has_transparency_data:
            white = Image.new("RGBA", image.size, "white")
            image = Image.alpha_composite(white, image.convert("RGBA"))
        return image.convert("L" if image.mode in ("1", "L") else "RGB")


def _pdf_page(path: Path, width_m: float) -> Image.Image:
    pdfium = cad_library("pypdfium2")
    with pdfium.PdfDocument(read_bytes(path)) as document:
        if len(document) != 1:
            raise InputError(f"{path} has {len(document)} pages; save each floor's page on its own")
        page = document[0]
        scans = page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])
        if sum(math.prod(scan.get_px_size()) for scan in scans) > MAX_PIXELS:
            raise _too_large(path)
        width, height = page.get_size()
        columns = min(width_m / FINEST_PIXEL_M, math.sqrt(_PDF_PIXELS * width / height))
        return page.render(scale=max(columns, 1) / width).to_pil().convert("RGB")


def _too_large(path: Path) -> InputError:
    problem = f"is over the limit of {MAX_PIXELS // 10**6} million pixels"
    return InputError(f"{path} {problem}; shrink it, to 2 to 5 cm a pixel")
