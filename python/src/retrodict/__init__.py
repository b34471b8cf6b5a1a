"""Causes from their measured effects, with nothing to tune and with error bars.

>>> result = retrodict.solve(M, y)
>>> result.estimate, result.lower, result.upper

Each function runs the retrodict command, which is part of this package. Keywords are its flags, with _ for -.
"""

from ._command import RetrodictError, RetrodictWarning
from ._results import Comparison, Deblurred, Location, Reconstruction, Result, Solution
from ._tables import Table
from ._tasks import compare, deblur, locate, solve, tomo

__all__ = [
    "Comparison",
    "Deblurred",
    "Location",
    "Reconstruction",
    "Result",
    "RetrodictError",
    "RetrodictWarning",
    "Solution",
    "Table",
    "compare",
    "deblur",
    "locate",
    "solve",
    "tomo",
]
