"""Recorded traces and other tools' benchmarks."""
