"""The pictures of the grid's cells. A cell has about three, and shares some, so 500 cells stay under 30 MB."""

import io
from functools import lru_cache

from PIL import Image

MOST_BYTES = 18_000
_WIDEST = 960
_QUALITY = 40


@lru_cache(maxsize=8)
def small_picture(screenshot: bytes) -> bytes:
    """As WebP. A busy screen is made smaller until it fits."""
    with Image.open(io.BytesIO(screenshot)) as opened:
        image = opened.convert("RGB")
    scale = min(1.0, _WIDEST / image.width)
    while True:
        size, content = (max(round(image.width * scale), 1), max(round(image.height * scale), 1)), io.BytesIO()
        image.resize(size, Image.Resampling.BILINEAR).save(content, "WEBP", quality=_QUALITY, method=1)
        if content.tell() <= MOST_BYTES:
            return content.getvalue()
        scale *= 0.95 * (MOST_BYTES / content.tell()) ** 0.65
