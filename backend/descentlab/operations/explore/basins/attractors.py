"""Sorts the ends of many runs by the stationary point that each has reached, or lies just uphill of."""

import time
from dataclasses import dataclass, replace

import numpy as np

from descentlab.compiled.arrays import Integers, Matrix, Vector
from descentlab.engine.grid import Outcomes, run_starts
from descentlab.engine.plan import Plan, step_cost
from descentlab.engine.stopping import CONVERGED, MAX_STEPS, TIME_LIMIT, Stop
from descentlab.methods.method import Method
from descentlab.methods.optimizers.newton import Newton
from descentlab.operations.explore.basins.models import Attractor, Shares
from descentlab.operations.explore.stationary.roots import (
    SAME_PLACE,
    Root,
    describe,
    describe_held,
    height_around,
    is_genuine,
    polish,
    same_loss,
)
from descentlab.operations.explore.work import ARRIVED, DIVERGED, UNDEFINED, UNFINISHED, portion
from descentlab.outcome.curvature import hessian_nanoseconds
from descentlab.outcome.downhill import downhill_plan
from descentlab.outcome.escape import has_escaped
from descentlab.problems.problem import Problem

_BUCKET = 1e-3  # Unfinished ends this close together are followed downhill as one.
_NEAR = 0.05
_FAR = 5.0  # A descent from an end that goes further than this has left the place that the run was in.
_FOLLOWING_NANOSECONDS = 5e8
_USUAL_NEWTON_STEPS = 15
_GRACE_SECONDS = 0.3
_MOST_ATTRACTORS = 600
_MOST_KINKS = 24
_MOST_PLACED_PARAMETERS = 4
_MOST_KINK_PARAMETERS = 6
_PLAIN_NEWTON = Method(optimizer=Newton(), line_search="none")


@dataclass(frozen=True)
class Sorting:
    attractors: list[Attractor]
    # For each run:
    attractor: Integers
    outcome: Integers
    distance: Vector  # From its end to its attractor, as a share of the usual journey. NaN without one.

    @property
    def shares(self) -> Shares:
        shares = np.bincount(self.outcome, minlength=4) / len(self.outcome)
        return Shares(**dict(zip(Shares.model_fields, shares.tolist(), strict=True)))


def _unit(starts: Matrix, ends: Matrix) -> Vector:
    """A length for each parameter: how far apart the starts lie, or how far the runs go."""
    unit = np.ptp(starts, axis=0)
    if len(ends):
        some = ends[:: len(ends) // 500 | 1]
        journeys = np.median(np.abs(some - starts[0]), axis=0)
        unit = np.maximum.reduce([unit, journeys, 0.1 * np.median(np.abs(some), axis=0)])
    # One that starts at 0 and stays there has no size of its own.
    unit[~starts.any(axis=0) & (unit < 1e-4 * unit.max())] = 0.1 * unit.max()
    return np.maximum(unit, 1e-8 * unit.max()) if unit.any() else np.ones(len(unit))


def _buckets(points: Matrix, width: Vector) -> tuple[Integers, Integers]:
    """A point from each occupied cell of a lattice, the fullest first, and the cell of each point."""
    cells = np.clip(np.rint(points / width), -(2.0**62), 2.0**62).astype(np.int64)
    keys = cells @ np.random.default_rng(0).integers(2**62, size=points.shape[1])  # Wraps, as a hash.
    _, bucket, counts = np.unique(keys, return_inverse=True, return_counts=True)
    bucket = np.argsort(np.argsort(-counts, kind="stable"))[bucket]
    chosen = np.zeros(len(counts), np.int64)
    chosen[bucket] = np.arange(len(points))
    return chosen, bucket


def _most_attractors(problem: Problem) -> int:
    return int(np.clip(_FOLLOWING_NANOSECONDS / 20 / hessian_nanoseconds(problem), 1, _MOST_ATTRACTORS))


def _sharpened(problem: Problem, points: Matrix, unit: Vector) -> Matrix:
    """The stationary point right beside each of `points`, or NaN."""
    roots = polish(problem, points, unit, reach=10 * _BUCKET)
    beside = (np.abs(roots - points) < 10 * _BUCKET * unit).all(axis=1)
    roots[~(beside & is_genuine(problem, roots, unit))] = np.nan
    return roots


def _confirmed(problem: Problem, points: Matrix, unit: Vector) -> Matrix:
    """As `_sharpened`, for any number of points, of which the most crowded are looked at."""
    chosen, bucket = _buckets(np.nan_to_num(points), _BUCKET * unit)
    roots = np.full((len(chosen), len(unit)), np.nan)
    chosen = chosen[: _most_attractors(problem) if problem.smooth and not problem.terms else 0]
    roots[: len(chosen)] = _sharpened(problem, points[chosen], unit)
    return roots[bucket]


def _affordable_descents(downhill: Plan, steps: int) -> int:
    backtracking = 1 if downhill.problem.smooth else 20  # At a kink, each step backtracks a long way.
    return int(_FOLLOWING_NANOSECONDS / (steps * backtracking * step_cost(downhill.problem, downhill.method)))


def _descended(problem: Problem, points: Matrix, unit: Vector) -> Outcomes:
    """Newton's steps from each. Where slow ones crowd together, as on a flat bottom, one stands for all."""
    ends = run_starts(downhill_plan(problem, points[0], 2 * _USUAL_NEWTON_STEPS), points)
    if len(slow := np.flatnonzero(ends.reason == MAX_STEPS)):
        chosen, bucket = _buckets(ends.params[slow], _BUCKET * unit)
        onward = downhill_plan(problem, points[0])
        most = 1 + _affordable_descents(onward, onward.most_steps)
        later = run_starts(onward, points[slow[chosen[:most]]])
        for every, some in zip(ends, later, strict=True):
            every[slow[bucket < most]] = some[bucket[bucket < most]]
    return ends


def _followed(problem: Problem, ends: Matrix, unit: Vector) -> Matrix:
    """The stationary point that each end is all but on or, failing that, the minimum downhill. Else NaN."""
    downhill = downhill_plan(problem, ends[0])
    chosen, bucket = _buckets(ends, _BUCKET * unit)
    goals = np.full((len(chosen), len(unit)), np.nan)
    chosen = chosen[: _affordable_descents(downhill, _USUAL_NEWTON_STEPS)]
    if len(chosen):
        descended = _descended(problem, ends[chosen], unit)
        goals[: len(chosen)] = descended.params
        # Where curvature vanishes, as at the bottom of x⁴, the descent comes close but never says so.
        if len(unsure := np.flatnonzero(descended.reason != CONVERGED)):
            goals[unsure] = _confirmed(problem, descended.params[unsure], unit)
        if not problem.convex:
            goals[np.flatnonzero((np.abs(descended.params - ends[chosen]) > _FAR * unit).any(axis=1))] = (
                np.nan
            )
        # A run may have stopped beside a saddle, which the descent would leave.
        level = replace(downhill, method=_PLAIN_NEWTON, stop=Stop(max_steps=3, converged=True))
        beside = run_starts(level, ends[chosen])
        on = (beside.reason == CONVERGED) & (np.abs(beside.params - ends[chosen]) < _BUCKET * unit).all(
            axis=1
        )
        goals[np.flatnonzero(on)] = beside.params[on]
    if problem.convex and (known := ~np.isnan(goals[:, 0])).any():  # Downhill leads nowhere else.
        goals[~known] = goals[known][0]
    return goals[bucket]


def _bottom_of_kink(problem: Problem, w: Vector, unit: Vector) -> Vector | None:
    """A search by the loss alone, for where Newton's method has no curvature to go by."""
    generator, radius, loss = np.random.default_rng(0), _NEAR, problem.at(w)[0]
    for _ in range(300):
        trials = problem.project(w + radius * unit * generator.uniform(-1, 1, (64 * len(w), len(w))))
        losses = np.nan_to_num(problem.losses(trials), nan=np.inf)
        if losses.min() < loss:
            w, loss = trials[losses.argmin()], losses.min()
        elif (radius := radius / 3) < 1e-9:
            return np.where(np.abs(w) < 1e-7 * unit, 0.0, w)
        if not problem.watch.proceed():
            break
    return None


def _kinks(problem: Problem, ends: Matrix, unit: Vector, roots: list[Root]) -> Integers:
    """Adds to `roots` the pointed minima among which `ends` lie, and gives each end's, or −1."""
    found, waiting = np.full(len(ends), -1), np.ones(len(ends), bool)
    losses = problem.losses(ends)
    for _ in range(min(_MOST_KINKS, int(_FOLLOWING_NANOSECONDS / 1e4 / problem.gradient_cost))):
        if not waiting.any():
            break
        lowest = ends[np.where(waiting, losses, np.inf).argmin()]
        near = waiting & (np.abs(ends - lowest) <= 2 * _NEAR * unit).all(axis=1)
        waiting &= ~near
        if (w := _bottom_of_kink(problem, lowest, unit)) is None:
            continue
        known = [problem.convex or (np.abs(root.w - w) < 10 * _BUCKET * unit).all() for root in roots]
        if not any(known):
            roots.append(Root(w, problem.at(w)[0], "minimum", np.zeros(0), np.zeros((0, 0))))
        found[near] = [*known, True].index(True)
        if problem.convex:  # All roads lead there.
            return np.full(len(ends), found.max())
    return found


def _named(problem: Problem, goals: Matrix, unit: Vector) -> tuple[list[Root], Integers]:
    """The distinct points among `goals`, and each goal's: −1 past the most that are told apart."""
    chosen, bucket = _buckets(goals, SAME_PLACE * unit)
    most = _most_attractors(problem)
    points = goals[chosen[:most]]
    if not problem.terms:
        sharp = _sharpened(problem, points, unit)
        points = np.where(np.isnan(sharp), points, sharp)
    roots, described = (describe_held if problem.terms else describe)(problem, points, unit)
    if problem.convex and len(roots) > 1:  # Its minima are one set, however far rounding scatters them.
        wide = (np.ptp(points, axis=0) > _NEAR * unit).any()
        roots, described[:] = [replace(roots[0], members=points if wide else None)], 0
    rest = np.full(len(chosen[most:]), -1)
    lines = [index for index, root in enumerate(roots) if root.members is not None]
    if lines and len(rest):
        losses = problem.losses(goals[chosen[most:]])
        for index in lines:
            rest[same_loss(losses, roots[index].loss, height_around(problem, roots[index].w, unit))] = index
    return roots, np.concatenate([described, rest])[bucket]


def _families(roots: list[Root]) -> Integers:
    """For each root, the first that stands for it. −1 for one without a finite loss."""
    losses = np.array([root.loss for root in roots])
    first = np.arange(len(roots))
    if roots and len(roots[0].w) > _MOST_PLACED_PARAMETERS:
        kinds = np.array([root.kind for root in roots])
        first = (np.isclose(losses, losses[:, None], rtol=1e-9, atol=0) & (kinds == kinds[:, None])).argmax(
            axis=1
        )
    return np.where(np.isfinite(losses), first, -1)


def _sorting(
    problem: Problem, roots: list[Root], owner: Integers, outcome: Integers, distance: Vector
) -> Sorting:
    families = _families(roots)
    kept, copies = np.unique(families[families >= 0], return_counts=True)
    owner = np.append(np.where(families >= 0, np.searchsorted(kept, families), -1), -1)[owner]
    shares, arrivals = (
        np.bincount(each + 1, minlength=len(kept) + 1)[1:] / len(owner)
        for each in (owner, owner[outcome == ARRIVED])
    )
    attractors = [
        Attractor(
            kind="minimum" if problem.convex or root.across > 0 else root.kind,
            params=root.w,
            loss=root.loss,
            isolated=root.members is None,
            copies=copies[index],
            share=shares[index],
            arrived=arrivals[index],
        )
        for index, root in enumerate(roots[each] for each in kept)
    ]
    return Sorting(attractors, owner, outcome, distance)


def _by_column(points: Matrix) -> Matrix:
    """NumPy is ten times slower at reducing many short rows."""
    return np.asfortranarray(points)


def sort_ends(plan: Plan, starts: Matrix, ends: Outcomes) -> Sorting:
    """`ends` is flat, with a run for each row of `starts`."""
    problem, watch = plan.problem, plan.problem.watch
    # Runs that time cut short are still worth a moment's sorting.
    deadline = max(watch.deadline, time.monotonic() + _GRACE_SECONDS)
    with np.errstate(all="ignore"), watch.until(deadline), portion(watch, watch.done, watch.done):
        starts = problem.project(starts)
        first_losses, slopes = problem.gradients(starts)
        starts, first_gradients = _by_column(starts), _by_column(slopes)
        ends = ends._replace(params=_by_column(ends.params))
        lost = has_escaped(plan, starts, np.array([plan.rate]), ends)
        live = ~lost & np.isfinite(ends.params).all(axis=1)
        unit = _unit(starts, ends.params[live])
        converged = live & (ends.reason == CONVERGED)
        goals = np.where(converged[:, None], ends.params, np.nan)
        if (moving := live & ~converged).any():
            goals[moving] = _followed(problem, ends.params[moving], unit)

        placed, owner = ~np.isnan(goals[:, 0]), np.full(len(starts), -1)
        roots, owner[placed] = _named(problem, goals[placed], unit)
        astray = live & ~placed
        if astray.any() and not problem.smooth and len(unit) <= _MOST_KINK_PARAMETERS:
            owner[astray] = _kinks(problem, ends.params[astray], unit, roots)
            places = np.array([*(root.w for root in roots), np.full(len(unit), np.nan)])
            goals[astray] = places[owner[astray]]

        distance = np.abs((ends.params - goals) / unit).max(axis=1)
        outcome = np.where(lost, DIVERGED, np.where(distance <= _NEAR, ARRIVED, UNFINISHED))
        defined = np.isfinite(first_losses) & np.isfinite(first_gradients).all(axis=1)
        outcome[lost & ~defined & (ends.steps == 0) & (ends.reason != TIME_LIMIT)] = UNDEFINED
    return _sorting(problem, roots, owner, outcome, distance)
