"""Two runs side by side: the verdict, their charts on equal scales, and tables of old, new and change."""
