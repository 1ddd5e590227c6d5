"""Opens GIFs and videos as arrays of frames, rows, columns and colours."""

import io

import av
import numpy as np
from PIL import Image, ImageSequence


def gif_frames(content):
    frames = ImageSequence.Iterator(Image.open(io.BytesIO(content)))
    return np.array([np.asarray(frame.convert("RGB")) for frame in frames])


def video_frames(content):
    with av.open(io.BytesIO(content)) as video:
        return [frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)]
