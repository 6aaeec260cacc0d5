"""Numbers and users' text as the page shows them."""
import math


def plain(text: str) -> str:
    """Spells out characters that do not print, such as escapes and direction overrides."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in "\n\t" else ascii(c)[1:-1] for c in text)


def shorten(text: str, most: int = 24) -> str:
    line = " ".join(plain(text).split())
    return line if len(line) <= most else line[:most // 2] + "…" + line[1 - most // 2:]


def number(value: float | None, digits: int = 5) -> str:
    if value is None or math.isnan(value):
        return "–"
    if 10 ** digits <= abs(value) < 1e9:
        return f"{value:.0f}"
    return f"{value + 0.0:.{digits}g}"


def share(value: float | None) -> str:
    if value is None:
        return "?"
    return f"{100 * value:.2g}%" if value < 0.0995 else f"{100 * value:.0f}%"


def time_unit(seconds: float) -> tuple[str, float]:
    """The unit that suits this span, and its length in seconds."""
    units = [("d", 86400.0), ("h", 3600.0), ("min", 60.0), ("s", 1.0), ("ms", 1e-3)]
    return next((unit for unit in units if seconds >= unit[1]), ("µs", 1e-6))


def duration(seconds: float) -> str:
    name, length = time_unit(seconds)
    return f"{number(seconds / length, 3)} {name}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listed(texts: list[str], most: int = 8) -> str:
    if len(texts) > most:
        texts = [*texts[:most], f"{len(texts) - most:,} more"]
    return " and ".join(filter(None, [", ".join(texts[:-1]), *texts[-1:]]))
