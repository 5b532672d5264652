"""XSB Prolog: the {GC} log."""
