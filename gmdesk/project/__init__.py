"""Sheets and results together, the edits that make new versions of them, and undo."""
