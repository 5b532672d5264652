"""The thin charts between the top chart and the pauses, which share their time axis."""
