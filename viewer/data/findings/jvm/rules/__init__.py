"""The JVM's own findings. They read the database, so they hold for a log and a flight recording alike."""

from viewer.data.findings.finding import Rule
from viewer.data.findings.jvm.rules import causes, churn, falling_behind, machine

RULES: tuple[Rule, ...] = (
    falling_behind.evacuation_failures,
    falling_behind.concurrent_cycle_failures,
    causes.humongous_objects,
    causes.metaspace,
    churn.early_promotion,
    churn.allocation_rate,
    machine.starved_of_processors,
    machine.long_safepoint,
)
