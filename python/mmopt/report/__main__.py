"""mmopt-report: one self-contained HTML page about a run."""
import argparse
import importlib.util
import os
import sys
from pathlib import Path

USAGE_ERROR = 2
MODULES = ["h5py", "jinja2", "matplotlib", "numpy"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="mmopt-report", description="Write one self-contained HTML page about a run.")
    parser.add_argument("archive", type=Path, help="of a finished, killed or live run")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE",
                        help="default: the archive's name with .html")
    parser.add_argument("--context", action="append", default=[], metavar="NAME",
                        help="draw this context's charts (repeatable; default: the first four)")
    parser.add_argument("--drop", metavar="AMOUNT",
                        help="the loss of objective that ends a parameter's leeway")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    missing = [name for name in MODULES if not importlib.util.find_spec(name)]
    if missing:
        print(f"mmopt-report: {sys.executable} lacks {', '.join(missing)}. Install them, or run "
              f"this with a Python that has them: python3 {sys.argv[0]} ...", file=sys.stderr)
        return USAGE_ERROR
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from ..program import ArchiveError
    from .page import write_page
    from .run import open_run
    from .wording import plain

    try:
        output = arguments.output or arguments.archive.parent / f"{arguments.archive.stem}.html"
        with open_run(arguments.archive, arguments.context, arguments.drop) as run:
            write_page(run, output)
    except ArchiveError as error:
        print(f"mmopt-report: {plain(str(error))}", file=sys.stderr)
        return error.exit_code
    except OSError as error:
        print(f"mmopt-report: {plain(str(error))}", file=sys.stderr)
        return 1
    print(f"Wrote {plain(str(output))}.", file=sys.stderr)
    return 0


if __name__ == "__main__":
    sys.exit(main())
