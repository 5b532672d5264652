"""The log of -Xloggc and -verbose:gc, which JDK 8 and earlier write."""
