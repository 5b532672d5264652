"""Names for NumPy arrays that say what an array holds, or what its numbers index.

They are for the reader: mypy takes them all for one type, since the columns come from DuckDB and from the kernels in
whatever width holds them. In an array of ids or rows, -1 means none; `pick`, `sum_by` and `count_by` in arrays.py know
that.
"""

from typing import TypeAlias

from viewer.data.arrays import Array

# What the numbers index.
NodeIds: TypeAlias = Array  # nodes of a call tree, each of which stands for one stack
FrameIds: TypeAlias = Array  # frames of the tree of lines, each of which stands for one stack with its lines
ProcedureIds: TypeAlias = Array  # procedures: functions, methods or cost centres
BandIds: TypeAlias = Array  # bands of a census
ObjectIds: TypeAlias = Array  # objects of a heap graph
EdgeIds: TypeAlias = Array  # references of a heap graph
TypeIds: TypeAlias = Array  # types of a heap graph's objects
StringIds: TypeAlias = Array  # entries of the run's table of strings
GroupIds: TypeAlias = Array  # groups that the code at hand has formed
Rows: TypeAlias = Array  # rows of the table, or places in the array, that the code at hand names
Offsets: TypeAlias = Array  # where each of several consecutive ranges starts, and then where the last one ends
Codes: TypeAlias = Array  # entries of a short list of names, such as the kinds of pause
Identities: TypeAlias = Array  # what things are known by, such as addresses, hashes and thread ids

# What the numbers measure.
Sizes: TypeAlias = Array  # amounts of memory, in bytes unless the profile counts in another unit
Counts: TypeAlias = Array  # how many there are of something
Amounts: TypeAlias = Array  # quantities whose unit depends on the measure: bytes, seconds, calls and so on
Times: TypeAlias = Array  # moments on a run's clock
Durations: TypeAlias = Array  # lengths of time, in seconds
Shares: TypeAlias = Array  # parts of a whole, where 1 is all of it

# Others.
Mask: TypeAlias = Array  # true or false for each row
LineNumbers: TypeAlias = Array  # lines of a file, counted from 1
Names: TypeAlias = Array  # strings
Values: TypeAlias = Array  # a column of a table, for code that takes columns of any kind
Columns: TypeAlias = dict[str, Values]  # a table, as columns of one length by their names
