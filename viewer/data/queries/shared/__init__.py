"""What several views need. Nothing here knows a view."""
