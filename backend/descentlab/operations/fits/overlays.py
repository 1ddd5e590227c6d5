"""Fits of several problems on one picture, such as polynomials of three degrees."""

from typing import Any

from descentlab.operations.context import Context
from descentlab.operations.fits.picture_models import DrawnFit, FitPictureAnswer, FitPictureRequest
from descentlab.operations.fits.pictures import fit_picture
from descentlab.operations.surfaces.models import View
from descentlab.problems.regression.fit import Description, Scores


def _subject(request: FitPictureRequest, picture: FitPictureAnswer) -> Any:
    names = [variable.name for variable in (*picture.rows.features, picture.rows.target)]
    return request.problem.dataset, request.problem.data, picture.kind, picture.classes, names


def overlaid_picture(request: FitPictureRequest, context: Context) -> FitPictureAnswer:
    """The data, sampled if large, and the model at each of `points`: a curve, a boundary, or residuals.

    A point with an owner is drawn too, if that problem has the same columns on the picture's axes.
    """
    owners = {at: owner for at, owner in enumerate(request.owners[: len(request.points)]) if owner}
    own = [point for at, point in enumerate(request.points) if at not in owners]
    picture = fit_picture(request.model_copy(update={"points": own}), context)
    x, y = (None if axis is None else [axis[0], axis[-1]] for axis in (picture.x, picture.y))
    for at, owner in owners.items():
        placed = {"points": [request.points[at]], "view": x and View(x=x, y=y), "rows": []}
        asked = request.model_copy(update=dict(owner) | placed)
        other = fit_picture(asked, context)
        [fit] = other.fits
        if picture.kind == "residuals" or _subject(asked, other) != _subject(request, picture):
            fit = DrawnFit(
                **{name: getattr(fit, name) for name in Scores.model_fields | Description.model_fields}
            )
        picture.fits.insert(at, fit)
    return picture
