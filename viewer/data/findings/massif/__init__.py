"""The findings and advice that are particular to Valgrind's massif."""
