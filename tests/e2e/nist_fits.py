"""NIST's nonlinear regression problems (StRD) as configs of the formula back end."""
import re


class Problem:
    def __init__(self, path):
        text = path.read_text()
        table = re.findall(r"^ +(b\d) += +(\S+) +(\S+) +(\S+) +(\S+)", text, re.M)
        self.starts = {name: (float(first), float(second)) for name, first, second, *_ in table}
        self.values = {row[0]: float(row[3]) for row in table}
        self.deviations = {row[0]: float(row[4]) for row in table}
        self.least = float(re.search(r"Residual Sum of Squares: +(\S+)", text)[1])
        left, right = re.search(r"^ +(y|log\[y\]) += (.*?)\+ +e\s", text, re.M | re.S).groups()
        model = " ".join(f"{right} - {left}".split()).replace("**", "^").replace("arctan", "atan")
        self.residual = model.replace("[", "(").replace("]", ")")
        heading, *lines = text[text.rindex("Data:") + 5:].strip().splitlines()
        self.data = [dict(zip(heading.split(), map(float, line.split()))) for line in lines]

    def config(self, budget, seed=1):
        """The box holds NIST's nearer start and the solution, with room around both."""
        lines = [f"[run]\nmax_evaluations = {budget}\nseed = {seed}\n[parameters]"]
        for name, value in self.values.items():
            ends = [factor * end for end in (value, self.starts[name][1]) for factor in (0.5, 2)]
            lines.append(f"{name} = {{ min = {min(ends)}, max = {max(ends)}, "
                         f"start = {self.starts[name][1]} }}")
        lines.append('[simulator]\nbackend = "formula"\n[objective.targets]')
        for index, row in enumerate(self.data):
            formula = re.sub(r"\b(x\d?|y)\b", lambda name: f"({row[name[0]]})", self.residual)
            lines.append(f'"{formula} + 0 * {index}" = {{ value = 0 }}')
        return "\n".join(lines)
