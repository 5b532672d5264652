"""The findings and advice that are particular to SpiderMonkey."""
