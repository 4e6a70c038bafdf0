"""Samples over time: integrals, markers, sync and settling."""
