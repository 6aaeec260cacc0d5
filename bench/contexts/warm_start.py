"""SciPy over a map: it starts at random in random contexts, and takes each new branch through the
others, starting each from the nearest context that it has solved.

It is told which branch it has reached, so it never follows a poor optimum, or a branch that has
ended. It uses default tolerances and its own finite differences."""
import numpy as np
from scipy.optimize import least_squares, minimize

from family import FITS, Array, Family


class Stop(Exception):
    """Enough entries are filled, or the budget is spent."""


class Arrived(Exception):
    """A solver has filled an entry."""


class WarmStart:
    def __init__(self, family: Family, budget: int, told: bool) -> None:
        """If `told`, each solve ends as soon as it has filled its entry."""
        self.family, self.budget, self.told = family, budget, told
        self.evaluations = 0
        self.filled: set[tuple[int, int]] = set()
        self.reached, self.best = -1, np.zeros(0)
        self.cache: dict[bytes, Array] = {}

    def simulate(self, point: Array, context: int) -> Array:
        if point.tobytes() in self.cache:
            return self.cache[point.tobytes()]
        family = self.family
        outputs = self.cache[point.tobytes()] = family.simulate(point, family.contexts[context])
        self.evaluations += 1
        branch = int(family.branches_filled(np.array([context]), point[None], outputs[None])[0])
        if branch >= 0:
            self.filled.add((context, branch))
            self.reached, self.best = branch, point.copy()
        if len(self.filled) >= family.entries_needed or self.evaluations >= self.budget:
            raise Stop
        if branch >= 0 and self.told:
            raise Arrived
        return outputs

    def solve(self, start: Array, context: int) -> int:
        """Returns the branch that it reaches, or -1."""
        self.reached, self.cache = -1, {}
        bounds = [(0, 1)] * len(start)
        try:
            if self.family.name in FITS:
                least_squares(self.simulate, start, bounds=(0, 1), args=(context,))
            elif self.family.n_outputs == 1:
                minimize(lambda x: self.simulate(x, context)[0], start, method="L-BFGS-B",
                         bounds=bounds)
            else:
                minimize(lambda x: self.simulate(x, context)[0], start, method="SLSQP",
                         bounds=bounds, options={"ftol": 1e-8},
                         constraints={"type": "ineq",
                                      "fun": lambda x: -self.simulate(x, context)[1:]})
        except Arrived:
            pass
        return self.reached

    def follow(self, branch: int, first: int) -> None:
        grid = self.family.contexts * (np.array(self.family.levels) - 1)
        solved, left = {first: self.best}, set(range(len(grid))) - {first}
        left -= {context for context, other in self.filled if other == branch}
        while left:
            distance, context, source = min((float(np.linalg.norm(grid[a] - grid[b])), a, b)
                                            for a in left for b in solved)
            if distance > 1.01:
                return
            left.remove(context)
            if self.solve(solved[source], context) == branch:
                solved[context] = self.best

    def run(self) -> int:
        """The evaluations until enough entries are filled, or the budget."""
        chance = np.random.default_rng(self.family.seed)
        try:
            while True:
                context, known = int(chance.integers(len(self.family.contexts))), set(self.filled)
                branch = self.solve(chance.random(self.family.dim), context)
                if branch >= 0 and (context, branch) not in known:
                    self.follow(branch, context)
        except Stop:
            return self.evaluations
