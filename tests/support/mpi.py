"""What the tests under mpirun share."""

import os
import shutil
import sys
from pathlib import Path


def require_mpi():
    """Without it, the calling file is reported as skipped."""
    has_component = any(Path(os.environ["SPARSEREC_BUILD"]).glob("lib*/**/libsparserec_mpi.so"))
    if not has_component or not shutil.which("mpirun"):
        print("skipped: this build has no MPI")
        sys.exit(77)
