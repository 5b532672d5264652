"""The views of who holds the memory."""
