"""The vocabulary that every other layer shares: sheets, options, reports and marks."""
