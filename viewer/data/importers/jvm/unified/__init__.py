"""The unified log of -Xlog:gc, which JDK 9 and later write.

A kernel splits each line into stamps and a template, `messages` classifies the template, and `lines` keeps the result
as columns. `importer` cuts those into executions, which `pauses` and `cycles` read. `losses` reports what
is missing.

Any decorator may be missing, the tags too, so only the message tells what a line is. A pause is printed when it ends,
and so starts at its stamp less its duration. With gc* its name is also printed as it starts, without a duration. GC ids
are neither unique nor in order: all pauses of a concurrent cycle have one id, while young collections go by. ZGC gives
sizes for whole cycles, so the size after one is often the larger. JDK 11 has decimal commas in some locales.
"""
