"""The oracle's view of a function of one or two variables under an L1 penalty or a constraint."""

import numpy as np
from scipy.optimize import minimize

TURN = np.array([[1, 1], [1, -1]])  # Makes a square of the L1 ball.
ANGLES = np.linspace(0, 2 * np.pi, 721)
BLUR = 1e-13


class HeldLandscape:
    """It answers as `oracle.Landscape` does. Points are rows, and may be stacked."""

    def __init__(self, plain, l1, constraint):
        self.plain, self.l1 = plain, l1
        self.region = constraint or {"name": "box", "low": -np.inf, "high": np.inf}

    def project(self, u):
        region, name = self.region, self.region["name"]
        if name == "box":
            return np.clip(u, region["low"], region["high"])
        if name == "simplex":
            first = np.clip((u[..., 0] - u[..., 1] + region["total"]) / 2, 0, region["total"])
            return np.stack([first, region["total"] - first], axis=-1)
        offset, radius = u - region["center"], region["radius"]
        if name == "l1_ball" and u.shape[-1] == 2:
            return region["center"] + np.clip(offset @ TURN, -radius, radius) @ TURN / 2
        length = np.linalg.norm(offset, axis=-1, keepdims=True)
        return region["center"] + offset * radius / np.maximum(length, radius)

    def f(self, u):
        return np.nan_to_num(self.plain._f(u.T) + self.l1 * np.abs(u).sum(axis=-1), nan=np.inf, posinf=np.inf)

    def _stepped(self, u, rate):
        moved = u - rate * self.plain.slope(u)
        shrunk = np.sign(moved) * np.maximum(np.abs(moved) - rate * self.l1, 0)
        return self.project(moved if self.region["name"] == "simplex" else shrunk)

    def slope(self, u):
        return (u - self._stepped(u, 0.01)) / 0.01

    def least_curvature(self, u):
        """Along what is allowed, and as far as the loss shows it."""
        return np.abs(self.rises(u, 1e-3)).min() / 1e-6

    def rises(self, u, radius):
        ring = np.c_[np.cos(ANGLES), np.sin(ANGLES)].round(12) if len(u) == 2 else np.array([[1.0], [-1.0]])
        around = self.project(u + radius * ring)
        return self.f(around[np.abs(around - u).max(axis=1) > radius / 10]) - self.f(u)

    def _lowest_of_grid(self, u, radius):
        sides = [
            np.append(np.linspace(x - r, x + r, 15), x * (abs(x) > r)) for x, r in np.broadcast(u, radius)
        ]
        points = self.project(np.vstack([u, np.stack(np.meshgrid(*sides), axis=-1).reshape(-1, len(u))]))
        return points[self.f(points).argmin()]

    def _bottom(self, u, radius):
        """SciPy's simplex search follows valleys, and ever finer grids get past the kinks that stop it."""

        def walled(w):
            return self.f(self.project(w)) + np.linalg.norm(w - self.project(w))

        simplex = u + np.vstack([np.zeros(len(u)), np.eye(len(u))]) * min(radius / 3, 1e-3)
        options = {"initial_simplex": simplex, "xatol": radius / 100, "fatol": np.inf, "maxiter": 300}
        found, reach = self.project(minimize(walled, u, method="Nelder-Mead", options=options).x), radius
        for _ in range(100):
            before, found = found, self._lowest_of_grid(found, reach)
            reach /= 1 if np.abs(found - before).max() > reach / 3 else 2
            if reach < radius / 100 or np.abs(found - u).max() > 3 * radius:
                break
        return found

    def bottom_near(self, u, radius):
        found = self._bottom(u, radius)
        return found if np.abs(found - u).max() <= radius and self.rises(found, 0.01).min() > BLUR else None

    def is_bottom(self, u, radius):
        """An edge can be level, so the minimum needn't be strict."""
        found = self._bottom(u, radius)
        is_near = np.abs(found - u).max() <= radius or self.f(u) <= self.f(found) + BLUR
        return is_near and self.rises(found, min(0.01, 100 * radius)).min() > -BLUR

    def minimum_downhill(self, u):
        for _ in range(1000):
            # As a flow would, a parameter without any slope stays on its ridge.
            before, u = u, self._lowest_of_grid(u, 0.02 * ((self.plain.slope(u) != 0) | (self.l1 * u != 0)))
            if (u == before).all():
                return self.bottom_near(u, 0.05)
        return None

    def descends_safely(self, u, optimizer, rate, steps=1500):
        keeps, velocity = 0.0 if optimizer == "gd" else 0.9, 0
        last, theta = u, 1.0
        for _ in range(steps):
            if optimizer == "gd":
                u = self._stepped(u, rate)
            elif optimizer == "fista":
                following = (1 + np.sqrt(1 + 4 * theta**2)) / 2
                stepped = self._stepped(u, rate)
                u, last, theta = stepped + (theta - 1) / following * (stepped - last), stepped, following
            else:
                gradient = self.plain.slope(u) + self.l1 * np.sign(u)
                velocity = keeps * velocity + gradient
                u = self.project(
                    u - rate * (gradient + keeps * velocity if optimizer == "nesterov" else velocity)
                )
            if not (np.abs(u).max() < 1e6 and np.isfinite(self.f(u))):
                return False
        return True

    def can_be_reached_by(self, optimizer):
        """Rescaled moves come to rest elsewhere on a slanted boundary, and slopes don't settle on a zero."""
        if optimizer in ("gd", "fista", "coordinate_descent", "frank_wolfe"):
            return True
        return not self.l1 and (self.region["name"] == "box" or optimizer in ("momentum", "nesterov"))
