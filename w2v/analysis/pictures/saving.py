"""A figure as the bytes of a PNG or SVG file."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from w2v._support.files import PathLike

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def picture_format(path: PathLike) -> str:
    if (suffix := Path(path).suffix.lower()) not in (".png", ".svg"):
        raise ValueError(f"cannot tell the format of {path}; end its name in .png or .svg")
    return suffix[1:]


def rendered(figure: "Figure", format: str) -> bytes:
    """The same figure gives the same bytes. In SVG, words stay text that can be searched."""
    from matplotlib import rc_context

    file = io.BytesIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "w2v"}):
        metadata = {"Creator": "w2v", "Date": None} if format == "svg" else {"Software": "w2v"}
        figure.savefig(file, format=format, metadata=metadata)
    return file.getvalue()


@contextmanager
def one_warning_for_fonts(format: str) -> Iterator[None]:
    """matplotlib warns of each missing character each time that it measures it."""
    with warnings.catch_warnings(record=True) as caught:
        yield
    missing = [str(each.message) for each in caught if str(each.message).startswith("Glyph ")]
    for each in caught:
        if str(each.message) not in missing:
            warnings.warn(each.message, stacklevel=1)
    if missing and format == "png":
        warnings.warn(
            f"the font lacks {len(set(missing)):,} of the characters, which show as boxes; "
            "write an .svg, where the viewer picks the font",
            stacklevel=1,
        )
