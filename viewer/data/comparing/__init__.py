"""Runs set against each other or against a limit: two runs, a table of many, and budgets."""
