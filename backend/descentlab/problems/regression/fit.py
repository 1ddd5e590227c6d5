"""What an answer says of a fitted model."""

from pydantic import Field

from descentlab.schema.modelling import Answer, Numbers


class Equation(Answer):
    """The fitted model in original units, rounded no further than its predictions allow."""

    text: str
    mathml: str
    digits: int = Field(description="The significant digits that the coefficients need to reproduce the fit.")


class Scores(Answer):
    r2: float | None = Field(
        description="Null for a constant target, softmax and the hinge loss. "
        "A classifier's is of its probabilities."
    )
    rmse: float | None
    accuracy: float | None = Field(
        None, description="For a classifier, the share of rows that it gets right."
    )
    confusion: list[list[int]] | None = Field(
        None, description="`confusion[i][j]` rows of the class `classes[i]` are taken for `classes[j]`."
    )


class Description(Answer):
    intercept: float | None = Field(None, description="In original units. 0 for a fit without an intercept.")
    coefficients: dict[str, float | None] | None = Field(
        None,
        description="In original units and `parameters` order. A logistic model's are log-odds. "
        "Softmax has its intercepts among them.",
    )
    values: dict[str, float] | None = Field(None, description="A formula model's parameters.")
    equation: Equation | None = Field(None, description="Null for a network, and for softmax.")
    equations: list[Equation | None] | None = Field(None, description="For softmax, each class's score.")


class Exact(Scores, Description):
    """The closed-form minimum of the same objective on the same rows."""

    params: Numbers = Field(description="In the space that the descent runs in.")
    loss: float
    unique: bool = Field(description="If not, this is the solution whose `params` have the least norm.")
    rank: int
    condition_number: float | None = Field(
        description="Of the loss's Hessian in the space that the descent runs in. Null where it is singular."
    )


class Holdout(Scores):
    rows: int
    loss: float | None = Field(description="On the scale of the training loss.")
    best_step: int | None = Field(
        None,
        description="Where a run's held-out loss was least. Within a stochastic run's epochs, only the "
        "points that were recorded count.",
    )
    best_loss: float | None = Field(None, description="The held-out loss there.")


class Fit(Scores, Description):
    rows_used: int = Field(description="Training rows: those held out aren't among them.")
    rows_dropped: int = Field(description="Rows with a missing value in a used column.")
    classes: list[str | float] | None = Field(
        None, description="In sorted order. Of two, a classifier gives the second's probability."
    )
    separable: bool | None = Field(
        None, description="Whether the model can get every training row right. Null if unknown."
    )
    exact: Exact | None = Field(None, description="For linear and polynomial models with a squared loss.")
    holdout: Holdout | None = None
    notes: list[str]
