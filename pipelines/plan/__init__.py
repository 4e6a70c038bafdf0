"""From configs to cases."""
