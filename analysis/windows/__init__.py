"""From a window's readings to its energy, for each kind of meter."""
