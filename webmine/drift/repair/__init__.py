"""Find a step's records and fields again, on pages whose markup has changed.

`steps` describes the algorithm. These words are used throughout the package:

- The *baseline* is what the rules read from the pages of the last healthy run.
- A *span* is the elements of one record. A *known* record is one that an earlier run read.
- A *column* holds, for each span, the *locations* of one kind of value.
- An element's *names* are its classes and its identifying attributes, such as `id`.
- A *template text* is one that most records share, such as a label.
"""

from webmine.drift.repair.changes import CONFIDENT, RuleChange, StepRepair
from webmine.drift.repair.steps import repair_step

__all__ = ["CONFIDENT", "RuleChange", "StepRepair", "repair_step"]
