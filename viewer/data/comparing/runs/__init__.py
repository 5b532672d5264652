"""Many runs of a program side by side: a digest of each, their rows, and which is best."""
