"""From pictures to a GIF, by Pillow, or to H.264 video in an MP4 file, by PyAV."""

import base64
import io
import tempfile
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from descentlab.messages.errors import InputError
from descentlab.operations.animations.models import Animation, Format
from descentlab.runtime.watch import Watch

Shown = tuple[Image.Image, float]  # An RGB picture, and its seconds.

_MEDIA_TYPES = {"gif": "image/gif", "mp4": "video/mp4"}

_FRAMES_A_SECOND = 25
_BT709 = 1  # FFmpeg's number for the colours of HD video.
_X264 = {"crf": "17", "preset": "veryfast", "tune": "animation"}
_COLOURS = 255  # A GIF's last one is left for "unchanged".
_EXACT_COLOURS = 96
_MATCHED_AT_ONCE = 20_000


def check_format(format: Format) -> None:
    """Before any frame is drawn."""
    if format == "mp4" and not find_spec("av"):
        raise InputError("animation.needs_video", ("format",))


def _palette_for(picture: Image.Image) -> NDArray[np.uint8]:
    """The commonest colours as they are, so that paper stays white, and others that cover the rest."""
    counted = sorted(picture.getcolors(picture.width * picture.height) or (), reverse=True)
    spread = picture.quantize(_COLOURS - _EXACT_COLOURS, Image.Quantize.MAXCOVERAGE).getpalette() or []
    exact = np.array([colour for _, colour in counted[:_EXACT_COLOURS]])
    return np.unique(np.vstack([exact, np.reshape(spread, (-1, 3))]), axis=0).astype(np.uint8)


def _gif(frames: Iterable[Shown], last: Image.Image) -> bytes:
    """All frames share the last one's palette, so nothing flickers and only changes are stored."""
    palette = _palette_for(last)
    choices = palette.astype(np.float32)
    # Pillow would match colours by their six high bits, which tints the landscape's pale shades.
    nearest = np.full(1 << 24, _COLOURS, np.uint8)

    def indexed(picture: Image.Image, seconds: float) -> Image.Image:
        pixels = np.frombuffer(picture.tobytes("raw", "RGBX"), "<u4") & 0xFFFFFF
        unmatched = np.unique(pixels[nearest[pixels] == _COLOURS])
        for some in np.array_split(unmatched, len(unmatched) // _MATCHED_AT_ONCE + 1):
            colours = some.astype("<u4").view(np.uint8).reshape(-1, 4)[:, :3]
            nearest[some] = ((choices**2).sum(axis=1) - colours @ (2 * choices.T)).argmin(axis=1)
        frame = Image.frombytes("P", picture.size, nearest[pixels].tobytes())
        frame.putpalette(palette.tobytes())
        frame.info["duration"] = round(1000 * seconds, -1)
        return frame

    pictures, file = (indexed(*frame) for frame in frames), io.BytesIO()
    next(pictures).save(file, "GIF", save_all=True, append_images=pictures, loop=0)
    return file.getvalue()


def _mp4(frames: Iterable[Shown], last: Image.Image) -> bytes:
    """The plainest kind: 4:2:0 colour, a constant frame rate, and the index at the front."""
    import av

    width, height = (side + side % 2 for side in last.size)  # 4:2:0 needs even sides.
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "video.mp4")  # To move the index, FFmpeg opens the file again by name.
        with av.open(str(path), "w", options={"movflags": "+faststart"}) as video:
            stream = video.add_stream("libx264", _FRAMES_A_SECOND, _X264)
            codec = stream.codec_context
            codec.width, codec.height, codec.pix_fmt = width, height, "yuv420p"
            codec.colorspace = codec.color_primaries = codec.color_trc = _BT709
            elapsed, count = 0.0, 0
            for picture, seconds in frames:
                frame = av.VideoFrame.from_image(picture).reformat(
                    width, height, "yuv420p", dst_colorspace="ITU709", dst_color_range="MPEG"
                )
                elapsed += seconds
                while count < round(elapsed * _FRAMES_A_SECOND):
                    frame.pts, count = count, count + 1
                    video.mux(stream.encode(frame))
            video.mux(stream.encode())
        return path.read_bytes()


def encode(format: Format, frames: Iterable[Shown], last: Image.Image) -> bytes:
    """`last` is the finished picture. The frames are read one at a time."""
    return {"gif": _gif, "mp4": _mp4}[format](frames, last)


def watched(frames: Iterable[Shown], count: int, watch: Watch) -> Iterator[Shown]:
    """Half an animation is of no use, so one that runs out of time is refused."""
    for index, shown in enumerate(frames):
        if not watch.proceed(index / count):
            raise InputError("animation.out_of_time")
        yield shown


def as_answer(format: Format, content: bytes) -> Animation:
    return Animation(
        filename=f"descentlab.{format}",
        media_type=_MEDIA_TYPES[format],
        content=base64.b64encode(content).decode(),
    )
