"""Joins frames that the page has drawn."""

import base64
import io
import warnings
from collections import deque
from collections.abc import Iterator

from PIL import Image

from descentlab.messages.errors import InputError
from descentlab.operations.animations.encoding import Shown, as_answer, check_format, encode, watched
from descentlab.operations.animations.models import (
    MOST_PIXELS,
    MOST_SECONDS,
    Animation,
    Frame,
    FramesRequest,
)
from descentlab.operations.context import Context
from descentlab.operations.explore.work import portion


def _opened(frame: Frame, index: int, size: tuple[int, int] | None) -> Image.Image:
    loc = ("frames", index, "image")
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            picture = Image.open(io.BytesIO(base64.b64decode(frame.image, validate=True)), formats=["PNG"])
        if picture.width * picture.height <= MOST_PIXELS and size in (None, picture.size):
            return picture.convert("RGBA")
    except Image.DecompressionBombError:
        pass
    except (OSError, ValueError, SyntaxError):  # The last is Pillow's word for a broken chunk.
        raise InputError("animation.not_png", loc) from None
    raise InputError("animation.wrong_size", loc)


def _laid_over(frames: list[Frame]) -> Iterator[Shown]:
    """The same picture each time, with the next frame on it."""
    canvas = None
    for index, frame in enumerate(frames):
        patch = _opened(frame, index, canvas.size if canvas else None)
        canvas = canvas or Image.new("RGB", patch.size, "white")
        canvas.paste(patch, mask=patch)
        yield canvas, frame.seconds


def join_frames(request: FramesRequest, context: Context) -> Animation:
    """Pictures as a GIF that loops, or as H.264 video in an MP4 file."""
    check_format(request.format)
    if sum(frame.seconds for frame in request.frames) > MOST_SECONDS:
        raise InputError("animation.too_long", ("frames",), limit=MOST_SECONDS)
    watch, count = context.watch, len(request.frames)
    with portion(watch, 0, 0.3):
        [(last, _)] = deque(watched(_laid_over(request.frames), count, watch), maxlen=1)
    with portion(watch, 0.3, 1):
        content = encode(request.format, watched(_laid_over(request.frames), count, watch), last)
    return as_answer(request.format, content)
