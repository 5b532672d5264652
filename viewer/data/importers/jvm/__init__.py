"""HotSpot, the Java virtual machine: its GC logs, flight recordings and class histograms."""
