"""The device under test: flashing it and commanding its firmware."""
