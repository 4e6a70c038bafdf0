"""The virtual bench, which replaces the physics and nothing else."""
