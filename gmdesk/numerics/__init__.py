"""Arrays in, records out. Nothing here knows of sheets, options or reports."""
