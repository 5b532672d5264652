"""Divide each heap graph among its owners. It is the import's last step, since all files tell which code is own.

`naming` finds the references that can be owners, `division` gives each object to one, and `table` writes the sums.
"""
