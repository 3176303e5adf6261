"""A figure as a PDF and a PNG for print, and as a small image for the report."""

import base64
import io
from pathlib import Path

from matplotlib import rc_context
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from lbaflow.files import atomic

DPI = 300
PREVIEW_REDUCTION = 2


def save_figure(figure: Figure, folder: Path, name: str) -> str:
    """Write NAME.pdf and NAME.png, and return the small image as a data URL."""
    # Journals refuse matplotlib's default Type 3 fonts. Without a date, the same figure is the same file.
    with atomic(folder / f"{name}.pdf") as partial, rc_context({"pdf.fonttype": 42}):
        figure.savefig(partial, metadata={"CreationDate": None})
    screen_dpi = figure.dpi
    figure.set_dpi(DPI)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    image = Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba()).convert("RGB")
    figure.set_dpi(screen_dpi)
    with atomic(folder / f"{name}.png") as partial:
        image.save(partial, dpi=(DPI, DPI), compress_level=2)
    preview = io.BytesIO()
    image.reduce(PREVIEW_REDUCTION).save(preview, "WEBP", quality=55, method=2)
    return f"data:image/webp;base64,{base64.b64encode(preview.getvalue()).decode()}"
