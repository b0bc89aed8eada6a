"""Results and figures as text and files."""
