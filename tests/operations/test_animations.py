"""GIFs and videos are opened again, and their frames are held against the runs and the pictures given."""

import base64
import io
import struct
import zlib
from itertools import pairwise

import av
import numpy as np
import pytest
from PIL import Image, ImageColor, ImageSequence

import descentlab
from descentlab.cli import main
from descentlab.operations.animations import encoding
from descentlab.operations.animations.filming import schedule
from descentlab.operations.animations.joining import join_frames
from descentlab.operations.animations.models import FramesRequest
from descentlab.operations.context import Context
from descentlab.operations.figures.names import described_runs
from descentlab.runtime.watch import Watch
from descentlab.tables.storing.store import DatasetStore
from tests.animations import gif_frames, video_frames

SMALL = {"width": 480, "seconds": 1}


def packed(picture):
    return base64.urlsafe_b64encode(zlib.compress(picture.convert("RGBA").tobytes())).decode().rstrip("=")


def joined(format, *frames, seconds=np.inf, width=64, height=48):
    listed = [{"pixels": each, "seconds": 0.4} for each in frames]
    request = FramesRequest(format=format, width=width, height=height, frames=listed)
    return base64.b64decode(join_frames(request, Context(DatasetStore(), Watch(seconds))).content)


@pytest.fixture
def patches():
    """White paper beside a pale shade, and then an orange square on it."""
    first, second = Image.new("RGB", (64, 48), "white"), Image.new("RGBA", (64, 48))
    first.paste("#fbfbf9", (32, 0, 64, 48))
    second.paste("#e2600f", (16, 16, 32, 32))
    both = first.copy()
    both.paste(second, mask=second)
    return [packed(first), packed(second)], [np.asarray(first), np.asarray(both)]


def test_a_gif_holds_the_given_frames_exactly(patches):
    given, whole = patches
    content = joined("gif", *given)
    assert np.array_equal(gif_frames(content), whole)
    gif = Image.open(io.BytesIO(content))
    assert [frame.info["duration"] for frame in ImageSequence.Iterator(gif)] == [400, 400]
    assert gif.info["loop"] == 0


def test_a_video_is_plain_h264_in_mp4_with_true_colours(patches):
    given, whole = patches
    content = joined("mp4", *given)
    boxes, at = [], 0
    while at < len(content):
        size, name = struct.unpack_from(">I4s", content, at)
        boxes, at = [*boxes, name], at + size
    assert [name for name in boxes if name != b"free"] == [b"ftyp", b"moov", b"mdat"]  # No fragments.
    assert b"avc1" in content and b"avcC" in content
    with av.open(io.BytesIO(content)) as video:
        [stream] = video.streams
        assert (stream.codec_context.name, stream.codec_context.pix_fmt) == ("h264", "yuv420p")
        assert (stream.average_rate, stream.frames) == (25, 20)
    frames = video_frames(content)
    for frame, wanted in ((frames[9], whole[0]), (frames[10], whole[1])):
        assert np.abs(frame[[2, 24], [2, 24]] - wanted[[2, 24], [2, 24]].astype(int)).max() <= 4


def test_a_video_of_odd_size_gets_even_sides():
    assert video_frames(joined("mp4", packed(Image.new("RGB", (33, 21))), width=33, height=21))[0].shape == (
        22,
        34,
        3,
    )


def test_bad_frames_are_refused_by_their_place(patches, monkeypatch):
    first = patches[0][0]
    sizes = [packed(Image.new("RGB", size)) for size in ((8, 8), (2000, 2000))]
    for bad in ("not base64!", "한글", first[:40], *sizes):
        with pytest.raises(descentlab.InputError) as refusal:
            joined("gif", first, bad)
        assert (refusal.value.key, refusal.value.loc) == ("animation.bad_pixels", ("frames", 1, "pixels"))
    with pytest.raises(descentlab.InputError, match="60 seconds"):
        joined("gif", *[first] * 151)
    with pytest.raises(descentlab.InputError, match="Time ran out"):
        joined("gif", first, seconds=-1)
    monkeypatch.setattr(encoding, "find_spec", lambda name: None)
    with pytest.raises(descentlab.InputError, match=r"pip install \".\[video\]\""):
        joined("mp4", first)


@pytest.mark.parametrize("last", [0, 1, 7, 500, 10**8])
def test_every_animation_goes_from_the_start_to_the_end_in_its_time(last):
    steps, seconds = zip(*schedule(last, 6), strict=True)
    assert (steps[0], steps[-1]) == (0, last)
    assert all(one < other for one, other in pairwise(steps))
    assert sum(seconds) == pytest.approx(8.56)


def test_the_path_in_each_frame_reaches_that_step():
    """x halves at each step and y stays, so the path's left end moves by half as much each time."""
    run = descentlab.run("x^2 + 0y", start=[4, 0], learning_rate=0.25, max_steps=4)
    frames = gif_frames(run.to_gif(curves=False, width=640, seconds=1))
    assert len(frames) == 5
    above_legend = frames[:, : int(0.85 * frames.shape[1])].astype(int)
    drawn = np.abs(above_legend - ImageColor.getrgb("#e2600f")).sum(axis=3) < 30
    moves = -np.diff([np.flatnonzero(frame.any(axis=0))[0] for frame in drawn])
    assert moves == pytest.approx(moves[0] / 2 ** np.arange(4), abs=1.5)
    assert moves[0] > 40


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "settings",
    [
        {"problem": "x^2 + 10y^2", "learning_rate": 5, "max_steps": 500},
        {"problem": "-x^2 - y^2", "start": [1, 1], "learning_rate": 0.5, "max_steps": 2000},
        {"problem": "ln(x) + x^2 + y^2", "start": [1, 1]},
        {"problem": "x^2", "start": [0]},
        {"problem": "0x + 0y + 3", "max_steps": 0},
        {"data": {"$a$ <b>": [1, 2, 3, 5], "$\\nope{$": [2, 4, 5, 9]}, "max_steps": 5},
    ],
)
def test_awkward_runs_are_drawn_without_a_warning(settings):
    run = descentlab.run(settings.pop("problem", None), **settings)
    assert gif_frames(run.to_gif(contour_values=True, **SMALL)).shape[1:] == (270, 480, 3)


def test_the_legend_says_what_differs():
    methods = [
        {"optimizer": "momentum", "momentum": 0.5},
        {"optimizer": "momentum", "momentum": 0.8},
        {"optimizer": "adam", "learning_rate": 0.3, "noise": 0.1},
    ]
    runs = descentlab.compare("x^2", methods, learning_rate=0.1, max_steps=1).answer.runs
    assert described_runs(runs) == [
        "Momentum · momentum = 0.5 · noise = 0 · η = 0.1",
        "Momentum · momentum = 0.8 · noise = 0 · η = 0.1",
        "Adam · noise = 0.1 · η = 0.3",
    ]


def test_the_command_and_the_server_write_what_python_does(tmp_path, capsys, client):
    gif, mp4 = tmp_path / "a.gif", tmp_path / "a.mp4"
    command = ["run", "himmelblau", "--optimizer", "gd,adam", "--max-steps", "9", "--gif", str(gif)]
    assert main([*command, "--mp4", str(mp4), "--look", "width=480,seconds=1"]) == 0
    comparison = descentlab.compare("himmelblau", ["gd", "adam"], max_steps=9)
    assert gif.read_bytes() == comparison.to_gif(**SMALL)
    last = gif_frames(gif.read_bytes())[-1].astype(int)
    assert np.abs(video_frames(mp4.read_bytes())[-1] - last).mean() < 3
    answer = client.post("/exports/animation", json=comparison.request | SMALL).json()
    assert (answer["media_type"], base64.b64decode(answer["content"])) == ("image/gif", gif.read_bytes())

    assert main([*command, "--look", "selected=2"]) == main([*command, "--look", "secs=2"]) == 2
    assert main(["run", "x^2", "--vary", "learning_rate=0.1:1:3", "--gif", str(gif)]) == 2
    assert "Only a run or a comparison" in capsys.readouterr().err
