"""Runs MLIR programs on NumPy arrays, and checks and fuzzes the passes that transform them."""

import os as _os
import sys as _sys

from . import _native
from ._check import check
from ._errors import Error, InconclusiveError, LoopcheckWarning, UndefinedBehaviourError
from ._fuzz import fuzz
from ._results import Finding, Result, Summary
from ._run import run

__all__ = [
    "Error",
    "Finding",
    "InconclusiveError",
    "LoopcheckWarning",
    "Result",
    "Summary",
    "UndefinedBehaviourError",
    "check",
    "fuzz",
    "run",
]

__version__: str = _native.VERSION

# A GPU driver runs in a process of its own. That one imports this very package, and nothing from the working directory.
_WORKER = "import sys; sys.path.append(sys.argv.pop(1)); from loopcheck.__main__ import main; main()"
_native.start_workers_as(_sys.executable or "", ["-I", "-S", "-c", _WORKER, _os.path.dirname(__path__[0])])
