"""Dialogs, most of them generated from options."""
