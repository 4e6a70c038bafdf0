"""Readers for recorded traces."""
