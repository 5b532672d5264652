"""What may be shown of the text in a profile that is not known to be a name in the program's code.

Each module allows what it knows to be harmless, and masks the rest. None lists the names of secrets. They apply while
a run is imported, so no view, export or setting has to think of them.

    command_lines   the program's name, and the flags that tune its runtime
    keys            the properties that are fields, and not data
    names           the address of a script, and names of any length
    sources         the local files that a profile may have read
"""
