"""What the default recording costs a program that is busy throughout."""
