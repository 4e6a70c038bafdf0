"""Calibrating a meter."""
