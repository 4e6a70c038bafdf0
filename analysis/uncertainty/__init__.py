"""The GUM's arithmetic: terms, their propagation, and the 95 % interval."""
