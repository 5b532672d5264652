"""The stops of the program: which ones a selection covers, and their figures."""
