"""Fits and worst-case designs over cases, in formulas that both mmopt and Python read."""
import itertools
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
FUNCTIONS = {name: getattr(np, name) for name in ["exp", "log", "sqrt", "sin", "cos", "pi"]}


@dataclass
class Design:
    """A fit has `truth`. Otherwise the first output is minimised and the rest must be at most 0."""
    name: str
    ranges: dict[str, tuple[float, float]]
    outputs: list[str]
    cases: list[dict[str, float]]
    truth: list[float] = field(default_factory=list)

    def simulate(self, point: Array) -> Array:
        """A row of outputs for each case."""
        values = dict(zip(self.ranges, point))
        return np.array([[eval(formula, FUNCTIONS, {**values, **case}) for formula in self.outputs]
                         for case in self.cases], dtype=float)

    def measurements(self) -> Array:
        """The truth's outputs, with noise of 1% of their spread."""
        exact = self.simulate(np.array(self.truth))
        return exact + np.random.default_rng(0).normal(0, 0.01 * exact.std(), exact.shape)


def grid(**lists: list[float]) -> list[dict[str, float]]:
    return [dict(zip(lists, values)) for values in itertools.product(*lists.values())]


def at_times(formula: str, times: list[float]) -> list[str]:
    return [formula.replace("TIME", str(time)) for time in times]


FITS = [
    Design("reaction", {"k": (-4, 0), "E": (2, 12), "top": (0.5, 1.2)},
           at_times("top * (1 - exp(-TIME * exp(k - E * (1000 / T - 2.9))))", [2, 5, 10, 20, 40]),
           grid(T=[320, 345, 370]), [-2.2, 6.5, 0.85]),
    Design("enzyme", {"V": (1, 20), "Km": (0.1, 5), "Ki": (0.1, 5), "Ku": (0.5, 20)},
           at_times("V * TIME / (Km * (1 + I / Ki) + TIME * (1 + I / Ku))", [0.2, 0.5, 1, 3, 8]),
           grid(I=[0, 1, 3, 9]), [9, 1.3, 1.8, 7]),
    Design("oscillator", {"k": (5, 30), "c": (0.2, 3), "m": (0.5, 2), "gain": (0.5, 2)},
           at_times("gain * exp(-c * TIME / (2 * (m + load))) * cos(sqrt(k / (m + load)) * TIME)",
                    [0.1, 0.25, 0.4, 0.6, 0.9, 1.2]),
           grid(load=[0, 1, 3]), [14, 1.1, 1.2, 1.3]),
    Design("battery", {"R0": (5, 50), "R1": (2, 40), "t1": (1, 10), "R2": (2, 40),
                       "t2": (20, 200), "b": (0, 0.05)},
           at_times("I * exp(b * (25 - T)) * (R0 + R1 * (1 - exp(-TIME / t1))"
                    " + R2 * (1 - exp(-TIME / t2)))", [0.5, 2, 6, 20, 60, 200]),
           grid(I=[1, 3], T=[0, 40]), [20, 12, 4, 18, 70, 0.02]),
    Design("pump", {"H": (20, 80), "a": (-2, 2), "b": (0.05, 1), "n": (1.5, 2.5), "q": (1.5, 2.5)},
           at_times("H * s**n + a * s * TIME - b * TIME**q", [1, 3, 5, 7, 9]),
           grid(s=[0.6, 0.8, 1, 1.2]), [52, 0.6, 0.35, 2, 2]),
]

WORST_CASES = [
    Design("absorber", {"f": (0.6, 1.3), "z": (0.02, 0.5)},
           ["sqrt(((2 * z * g * f)**2 + (g**2 - f**2)**2)"
            " / ((2 * z * g * f)**2 * (1.1 * g**2 - 1)**2"
            " + (0.1 * f**2 * g**2 - (g**2 - 1) * (g**2 - f**2))**2))"],
           grid(g=[0.75, 0.8, 0.85, 0.9, 0.95, 1, 1.05, 1.1])),
    Design("beam", {"w": (1, 5), "t": (1, 5)},
           ["(w + e) * (t + e)",
            "(600 * Y / ((w - e) * (t - e)**2) + 600 * X / ((w - e)**2 * (t - e))) / 40000 - 1",
            "4e6 / (2.9e7 * w * t) * sqrt((Y / t**2)**2 + (X / w**2)**2) / 2.25 - 1"],
           [{"X": 700, "Y": 900, "e": 0}, {"X": 400, "Y": 1200, "e": 0.02},
            {"X": 550, "Y": 1050, "e": 0.05}]),
    Design("station", {"x": (-5, 5), "y": (-5, 5), "z": (-5, 5), "u": (-5, 5)},
           ["(x - 2 * cos(k))**2 + 2 * (y - 2 * sin(2 * k))**2 + (z - cos(3 * k) + 0.3 * x)**2"
            " + 3 * (u - sin(k) + 0.2 * y * x)**2"], grid(k=[0, 1, 2, 3, 4, 5])),
    Design("cooler", {"n": (5, 40), "h": (10, 60), "v": (0.5, 6)},
           ["0.002 * n * h + 0.05 * v**3 * (1 + (n / 20)**2) * dust",
            "(air + P * (0.2 + 400 * dust / (n * h * v**0.6 * (1 - n / 80)))) / 95 - 1"],
           grid(air=[20, 45], dust=[1, 1.3], P=[50])),
    Design("approximation", {"a": (0, 2), "b": (-1, 2), "c": (-1, 1), "d": (-0.6, 0.2),
                             "e": (-0.1, 0.3)},
           ["sign * ((a + b * t + c * t**2) / (1 + d * t + e * t**2 / 2)"
            " - exp(t) - sin(4 * t) / 9)"],
           grid(t=[-1, -0.7, -0.35, 0, 0.35, 0.7, 1], sign=[-1, 1])),
]
