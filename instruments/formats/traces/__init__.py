"""A reader for each kind of trace file."""
