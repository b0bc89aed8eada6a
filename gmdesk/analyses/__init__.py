"""The analyses. A folder is a menu and a file is an analysis; the modules beside them are what they share."""
