"""Measures how much faster real programs get when they are built from Hotline's profiles."""
