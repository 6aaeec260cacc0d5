"""Prints the folder under a prefix for this Python's packages: one that it searches, if any."""
import site
import sys
import sysconfig
from pathlib import Path

prefix = Path(sys.argv[1])
searched = [*site.getsitepackages(), site.getusersitepackages()]
usual = sysconfig.get_path("purelib", "posix_prefix", {"base": str(prefix)})
print(next((each for each in searched if Path(each).is_relative_to(prefix / "lib")), usual))
