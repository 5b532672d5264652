"""The findings and advice that are particular to Python."""
