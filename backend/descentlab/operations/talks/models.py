"""A talk, as its file holds it, and the slider of a scene."""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, NonNegativeInt

from descentlab.operations.exports.models import Export
from descentlab.operations.runs.models import ComparisonRequest, RunRequest
from descentlab.operations.surfaces.models import View
from descentlab.schema.modelling import Answer, Request

Part = Literal[
    "landscape",
    "curves",
    "second",
    "fit",
    "step",
    "playback",
    "verdicts",
    "start",
    "tools",
    "runs",
    "problem",
]
Title = Annotated[str, Field(max_length=200)]


class Slider(Request):
    """One setting, and the values that it stops at. What is left out suits the setting's present value."""

    model_config = ConfigDict(serialize_by_alias=True, validate_by_name=True)

    vary: str = Field(
        max_length=300,
        description="`learning_rate`, `optimizer.momentum`, `constants.<name>`, or any other number of the "
        "method or the problem, such as `schedule.decay` or `problem.l2`.",
    )
    run: NonNegativeInt | None = Field(
        None, description="The one run that it changes, from 0. By default, all that have the setting."
    )
    first: float | None = Field(None, alias="from")
    to: float | None = None
    count: int | None = Field(None, ge=2, le=101)
    scale: Literal["linear", "log"] | None = None


class SliderRequest(Request):
    request: ComparisonRequest
    slider: Slider | None = Field(None, description="Left out, the answer lists the usual ones.")


class FilledSlider(Answer):
    vary: str
    run: int | None
    values: list[int | float] = Field(description="Ascending. The present value is one, if it is in range.")
    at: int = Field(description="The index of the value that is nearest to the present one.")
    places: list[list[str | int]] = Field(description="The paths within `request` that get the value.")


class SliderAnswer(Answer):
    request: dict[str, Any] = Field(
        description="With the rates and the start filled in, so that a slider changes one thing."
    )
    sliders: list[FilledSlider]


class SceneWindow(View):
    stretched: bool | None = None


class SceneView(Request):
    """The view of a link. These are the fields that decide what a saved page must hold."""

    model_config = ConfigDict(extra="allow")

    window: SceneWindow | None = None
    axes: list[str] | Literal["principal"] | None = None
    arrows: bool | None = None
    mode: str | None = None
    drawer: str | None = None
    selected: NonNegativeInt | None = None
    cursor: NonNegativeInt | None = None
    pinned: list[RunRequest] | None = Field(None, max_length=32)
    data: dict[str, Any] | None = None
    curves: dict[str, Any] | None = None
    lessons: dict[str, Any] | None = None


class TalkScene(Request):
    title: Title = ""
    note: str = Field("", max_length=2000)
    request: ComparisonRequest
    view: SceneView = SceneView()
    show: list[Part] | None = Field(
        None, description="By default the landscape, the curves, the fit, playback and the verdicts."
    )
    slider: Slider | None = None

    def shows(self, *pictures: Part) -> bool:
        return self.show is None or any(picture in self.show for picture in pictures)


class Talk(Request):
    """What Save on the page writes."""

    version: Literal[1] = Field(description="Of this format.")
    title: Title = ""
    scenes: list[TalkScene] = Field(min_length=1, max_length=100)


class SavedPage(Export):
    notes: list[str] = Field(description="What the page leaves out, or holds in less detail.")
