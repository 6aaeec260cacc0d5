"""A machine on a spring with a tuned mass damper, as a persistent simulator.

mmopt sends a line of JSON for each point and reads one back, so Python starts only once.
"""
import json
import sys

MASS_RATIO = 0.1
FREQUENCIES = [0.5 + i / 400 for i in range(401)]  # as shares of the machine's own


def simulate(tuning: float, damping: float) -> dict[str, float]:
    """The machine's largest amplitude under a unit harmonic force, and the damper's stroke."""
    peak = stroke = 0.0
    for frequency in FREQUENCIES:
        coupling = complex(tuning**2, 2 * damping * tuning * frequency)
        follows = coupling / (coupling - frequency**2)
        machine = 1 / (1 - frequency**2 * (1 + MASS_RATIO * follows))
        peak = max(peak, abs(machine))
        stroke = max(stroke, abs(machine * (follows - 1)))
    return {"peak": peak, "stroke": stroke}


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(simulate(**json.loads(line))), flush=True)
