"""The program's code: its procedures and stacks, what they cost, and how frames are folded."""
