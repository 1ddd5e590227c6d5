"""Joins frames that the page has drawn."""

import base64
import zlib
from collections import deque
from collections.abc import Iterator

from PIL import Image

from descentlab.messages.errors import InputError
from descentlab.operations.animations.encoding import Shown, as_answer, check_format, encode, watched
from descentlab.operations.animations.models import (
    MOST_SECONDS,
    Animation,
    FramesRequest,
)
from descentlab.operations.context import Context
from descentlab.operations.explore.work import portion


def _laid_over(request: FramesRequest) -> Iterator[Shown]:
    """The same picture each time, with the next frame on it."""
    canvas = Image.new("RGB", (request.width, request.height), "white")
    length = 4 * request.width * request.height
    for index, frame in enumerate(request.frames):
        try:
            pixels = zlib.decompressobj().decompress(
                base64.urlsafe_b64decode(frame.pixels + "=="), length + 1
            )
        except (ValueError, zlib.error):
            pixels = b""
        if len(pixels) != length:
            raise InputError("animation.bad_pixels", ("frames", index, "pixels"), count=length)
        patch = Image.frombytes("RGBA", canvas.size, pixels)
        canvas.paste(patch, mask=patch)
        yield canvas, frame.seconds


def join_frames(request: FramesRequest, context: Context) -> Animation:
    """Pictures as a GIF that loops, or as H.264 video in an MP4 file."""
    check_format(request.format)
    if sum(frame.seconds for frame in request.frames) > MOST_SECONDS:
        raise InputError("animation.too_long", ("frames",), limit=MOST_SECONDS)
    watch, count = context.watch, len(request.frames)
    with portion(watch, 0, 0.3):
        [(last, _)] = deque(watched(_laid_over(request), count, watch), maxlen=1)
    with portion(watch, 0.3, 1):
        content = encode(request.format, watched(_laid_over(request), count, watch), last)
    return as_answer(request.format, content)
