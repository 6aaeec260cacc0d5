"""Adds up JUnit reports into one closing line. A report that is missing or empty is a failure."""
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree


def outcome(case: ElementTree.Element) -> str:
    tags = {child.tag for child in case}
    if tags & {"failure", "error"}:
        return "failed"
    return "skipped" if "skipped" in tags else "passed"


def main() -> int:
    counts: Counter[str] = Counter()
    for report in map(Path, sys.argv[1:]):
        cases = list(ElementTree.parse(report).iter("testcase")) if report.exists() else []
        if not cases:
            print(f"{report} lists no tests: is cmocka or pytest missing?", file=sys.stderr)
            counts["failed"] += 1
        counts.update(map(outcome, cases))
    skipped = f", {counts['skipped']} skipped" if counts["skipped"] else ""
    print(f"{counts['passed']} passed, {counts['failed']} failed{skipped}")
    return 1 if counts["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
