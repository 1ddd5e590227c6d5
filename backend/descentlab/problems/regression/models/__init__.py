"""The models that can be fitted. A new one is a file here, and a name in the list below."""

from descentlab.problems.regression.models.formula import FormulaModel
from descentlab.problems.regression.models.linear import Linear
from descentlab.problems.regression.models.logistic import Logistic
from descentlab.problems.regression.models.model import Model
from descentlab.problems.regression.models.network import Network
from descentlab.problems.regression.models.polynomial import Polynomial

MODELS: dict[str, type[Model]] = {
    model.model_fields["name"].default: model
    for model in (Linear, Polynomial, Logistic, Network, FormulaModel)
}
