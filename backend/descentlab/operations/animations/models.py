"""An animation of runs or of given frames: what is asked, and what is answered."""

from typing import Literal

from pydantic import Field

from descentlab.operations.runs.models import ComparisonRequest
from descentlab.schema.modelling import Answer, Request

Format = Literal["gif", "mp4"]

MOST_FRAMES = 200
MOST_SECONDS = 60


class Frame(Request):
    pixels: str = Field(
        description="Row by row, as RGBA bytes, compressed with zlib, in base64url. They are laid over the "
        "frame before, so what stays may be transparent."
    )
    seconds: float = Field(ge=0.04, le=MOST_SECONDS, description="How long it shows.")


class FramesRequest(Request):
    """Pictures of one size, which last up to 60 seconds together."""

    format: Format
    width: int = Field(ge=1, le=1920)
    height: int = Field(ge=1, le=1080)
    frames: list[Frame] = Field(min_length=1, max_length=MOST_FRAMES)


class Look(Request):
    format: Format = "gif"
    seconds: float = Field(6, ge=1, le=15, description="Of movement. A pause comes before it, and one after.")
    width: int = Field(1280, ge=320, le=1920, description="In pixels.")
    curves: bool = Field(True, description="The loss curves stand beside the landscape.")
    contour_values: bool = Field(False, description="Each contour carries its loss.")
    axes: list[str] | Literal["principal"] | None = Field(None, description="As for a surface.")
    selected: int = Field(0, ge=0, description="The run whose landscape is shown.")


class AnimationRequest(ComparisonRequest, Look):
    """A comparison's request, and how its animation should look."""


class Animation(Answer):
    filename: str
    media_type: str
    content: str = Field(description="The file, in base64.")
