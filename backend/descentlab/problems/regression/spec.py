"""A regression problem, as a request states it."""

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from descentlab.formula.constants import Constants
from descentlab.messages import Text
from descentlab.problems.proximal.constraints import AnyConstraint
from descentlab.problems.proximal.terms import CONSTRAINT_FIELD, L1_FIELD
from descentlab.problems.regression.losses import LossName
from descentlab.problems.regression.models import MODELS
from descentlab.problems.regression.models.linear import Linear
from descentlab.problems.regression.models.model import Model
from descentlab.problems.regression.scaling import ScalingName
from descentlab.schema.modelling import Request, one_of, parameter

if TYPE_CHECKING:
    AnyModel = Model
else:
    AnyModel = one_of(MODELS.values())

Cells = dict[str, Annotated[list[float | str | bool | None], Field(fail_fast=True)]]


class RegressionSpec(Request):
    """A model fitted to a table. Give either `dataset` or `data`."""

    kind: Literal["regression"] = "regression"
    dataset: str | None = Field(None, description="The id of an upload, or of a sample in the catalog.")
    data: Cells | None = Field(None, description="Column name → values. Null marks a missing value.")
    target: str | None = Field(None, description="The column to predict. By default, the suggested one.")
    features: Annotated[list[str], Field(fail_fast=True)] | None = Field(
        None, description="The columns to predict from. By default, the suggested ones, or a formula's own."
    )
    missing: dict[str, Annotated[list[float], Field(max_length=20)]] | None = Field(
        None, description="Column name → numbers that stand for a missing value in it, such as -999."
    )
    model: AnyModel = Field(
        Linear(), description="By default `linear`, or `logistic` for a category of three or more values."
    )
    constants: Constants | None = Field(None, description="Name → value, for a formula. These aren't fitted.")
    loss: LossName | None = Field(None, description="By default `mse`, or `log_loss` for classes.")
    scaling: ScalingName = Field("standardize", description="Of the features. The target is left as it is.")
    intercept: bool = parameter(True, Text("Whether to fit a constant term.", "상수항을 학습할지 정합니다."))
    l2: float = parameter(
        0.0,
        Text(
            "Adds l2·‖w‖² to the loss, without the intercept.",
            "절편을 뺀 l2·‖w‖²을 손실에 더합니다.",
        ),
        r"\lambda",
        ge=0,
    )
    l1: float = L1_FIELD
    constraint: AnyConstraint | None = CONSTRAINT_FIELD
    holdout: float = parameter(
        0.0,
        Text(
            "The share of rows set aside, by the seed, for a second loss curve.",
            "두 번째 손실 곡선을 위해 시드에 따라 떼어 두는 행의 비율입니다.",
        ),
        ge=0,
        lt=1,
    )
    delta: float = parameter(
        1.0,
        Text(
            "The size of error at which the Huber loss turns from squared to linear.",
            "후버 손실이 제곱에서 선형으로 바뀌는 오차의 크기입니다.",
        ),
        r"\delta",
        gt=0,
    )
