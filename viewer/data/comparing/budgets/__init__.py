"""Hold runs to budgets. Each has three answers: within, over, and cannot tell."""
