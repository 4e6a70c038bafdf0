"""Pure computation, from readings to results. No devices, no files, no plots."""
