"""Readers for what other benchmarking tools write: cycles, times and sizes, but no power."""
