"""An experiment's tables."""
