"""The adviser for GHC: how to record what each pane needs, and the next step after each finding."""

from viewer.data.findings.adviser import Adviser, Question
from viewer.data.findings.ghc import rules
from viewer.data.findings.ghc.flags import run_flags
from viewer.data.findings.ghc.holding_code import with_holding_code
from viewer.data.findings.ghc.recording_advice import advise_on_recording
from viewer.data.findings.ghc.tuning_advice import advise_on_tuning
from viewer.data.findings.next_step import Advice
from viewer.data.run import Run


def _advise(run: Run, question: Question) -> Advice | None:
    flags = run_flags(run)
    return advise_on_tuning(run, question, flags) or advise_on_recording(run, question, flags)


ADVISER = Adviser(
    rules=rules.RULES,
    add_holder=with_holding_code,
    lazy=True,
    oversized_heap=4,  # A copying collector needs three times its live data.
    advise=_advise,
)
