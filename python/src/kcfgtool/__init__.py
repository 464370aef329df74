"""Shrink pyk's proofs, and prove that they still mean the same.

The work is done by the `kcfgtool` command, which must be on PATH.
"""

from ._api import check, expand, minimize, pushdown, verify
from ._results import Error, Finding, InputError, UnprovedError, Verification

__all__ = [
    "Error",
    "Finding",
    "InputError",
    "UnprovedError",
    "Verification",
    "check",
    "expand",
    "minimize",
    "pushdown",
    "verify",
]
