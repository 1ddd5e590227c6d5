"""What every model declares."""

from descentlab.modelling import Declaration


class Model(Declaration):
    """A way to predict the target from the features."""
