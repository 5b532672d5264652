"""The window. It draws what queries return, and knows no SQL, no format and no runtime."""
