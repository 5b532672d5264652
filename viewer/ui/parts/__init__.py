"""The look, and the small pieces that every window is made of."""
