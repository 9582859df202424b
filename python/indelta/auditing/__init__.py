"""Whether a distance can be trusted: a proof or a counterexample, and what a failure costs."""

from indelta.auditing.forms import audit
from indelta.auditing.pivots import PivotLoss, pivot_loss
from indelta.auditing.report import Audit, Witness

__all__ = ["Audit", "PivotLoss", "Witness", "audit", "pivot_loss"]
