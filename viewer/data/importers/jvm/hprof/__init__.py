"""Import a heap dump, .hprof, as a heap graph.

The file is read twice, a block at a time, and the contents of its arrays are never held.

    header      the width of an id, and the date
    records     each block with its records
    listings    the records that are no objects: names, classes, stacks and roots
    contents    the first reading, which finds every object's id, class and length
    sizes       shallow sizes, by the layout of objects in that JVM
    references  the second reading, which finds the edges
    labels      what each edge is called, and its rank
    strings     the hashes and the texts of strings
    threads     stacks and their locals
    roles       what the JDK's classes mean to a program's author
    graph       puts all that together
    series      joins the dumps of a process, on the clock of its log
    log_beside  finds that log

It was checked on dumps of HotSpot 8, 17 and 25 on 64-bit Linux. No real dump with 4-byte ids was seen.
"""
