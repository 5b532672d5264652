"""The unified log of -Xlog:gc, which JDK 9 and later write."""
