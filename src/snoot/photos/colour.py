"""Any pixel format and colour profile to eight-bit sRGB."""

from functools import lru_cache
from io import BytesIO
from typing import cast

import numpy as np
from PIL import Image, ImageCms


def white_level(image: Image.Image) -> float:
    """The value that stands for white."""
    if image.mode not in ("I", "F"):
        return 65535 if image.mode.startswith("I;16") else 255
    # Wider integers and floats have no agreed white, so the brightest pixel picks one.
    brightest = float(cast(float, image.getextrema()[1]))
    return next((top for top in (1, 255, 65535) if brightest <= top), brightest)


def to_eight_bits(image: Image.Image, white: float) -> Image.Image:
    """A mode that Pillow can resample: L, RGB, RGBA or CMYK."""
    if image.mode.startswith(("I", "F")):
        values = np.nan_to_num(np.asarray(image, np.float32) * (255 / white))
        return Image.fromarray(values.clip(0, 255).round().astype(np.uint8))
    if image.has_transparency_data:
        return image if image.mode == "RGBA" else image.convert("RGBA")
    return image if image.mode in ("L", "RGB", "CMYK") else image.convert("RGB")


def to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """Apply the profile, and show white through any transparency."""
    if image.mode == "RGBA":
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    if profile and (transform := _transform(profile, image.mode)):
        return transform.apply(image)
    return image if image.mode == "RGB" else image.convert("RGB")


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None where there is nothing to do, or the profile is damaged or for other channels."""
    try:
        source = ImageCms.ImageCmsProfile(BytesIO(profile))
        if (source.profile.profile_description or "").startswith("sRGB IEC61966"):
            return None
        # Without its one-pixel cache, a transform can be shared between threads.
        srgb, flags = ImageCms.createProfile("sRGB"), ImageCms.Flags.NOCACHE
        return ImageCms.buildTransform(source, srgb, mode, "RGB", flags=flags)
    except (OSError, ImageCms.PyCMSError):
        return None
