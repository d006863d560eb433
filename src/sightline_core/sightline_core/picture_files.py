"""What a compressed picture says about itself, read before any of it is decoded."""

from __future__ import annotations

import io
import warnings

import numpy as np
from PIL import Image

from sightline_core.camera import Size
from sightline_core.errors import BadFrameError

FORMATS = ('JPEG', 'PNG', 'WEBP', 'BMP', 'TIFF', 'PPM')
# Damaged and huge pictures get our own message. catch_warnings is not safe across threads.
warnings.filterwarnings('ignore', module=r'PIL\.')


def identify(data: memoryview) -> tuple[str, Size]:
    """Return the format and the size. The bytes decide: drivers write all sorts of things into `format`."""
    file = io.BytesIO(content := bytes(data))
    try:
        picture = Image.open(file, formats=FORMATS)
        if picture.format == 'PNG':
            picture.verify()  # OpenCV allocates whatever length a damaged chunk claims.
    except Image.DecompressionBombError:
        raise BadFrameError('the picture is larger than the limit') from None
    except Exception:  # Pillow's parsers raise many kinds on damaged headers.
        raise BadFrameError(f'{len(content)} bytes that are no JPEG or PNG picture, or a corrupt one') from None
    is_jpeg = picture.format in ('JPEG', 'MPO')
    # OpenCV fills in the rest of a cut JPEG with grey, and reports success.
    if is_jpeg and content.rfind(b'\xff\xd9') < file.tell():
        raise BadFrameError('corrupt JPEG: it is cut short')
    return 'JPEG' if is_jpeg else str(picture.format), picture.size


def read_ids(data: memoryview) -> np.ndarray:
    """Decode a label picture. A palette's indices are the ids, which OpenCV would turn into colours."""
    return np.asarray(Image.open(io.BytesIO(bytes(data)), formats=FORMATS))
