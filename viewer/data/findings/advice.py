"""What to do or record next, in the runtime's words, and fitted to the flags that the run already has."""

import re

from viewer.data.analysis.live.census import Census
from viewer.data.analysis.metadata import metadata
from viewer.data.findings.adviser import Question, adviser_of
from viewer.data.findings.next_step import Advice, Topic
from viewer.data.run import Run
from viewer.data.shell import quoted


def advise(run: Run, topic: Topic, name: str = "", fallback: str = "", census: Census | None = None) -> Advice:
    """Return the runtime's answer on a topic. `name` is the procedure, type or band at hand, and `census` has it."""
    adviser = adviser_of(run)
    if fitted := adviser.advise(run, Question(topic, name, census)):
        return fitted
    text, flags = adviser.advice.get(topic) or Advice(fallback)
    return Advice(text.replace("{name}", metadata(run).vocabulary.shorten(name)), flags)


def for_shell(name: str) -> str:
    """Return a name as part of a flag. One such as `main.\\` or `<*>` must reach the program whole."""
    return name if re.fullmatch(r"[\w./:]*", name) else quoted(name)
