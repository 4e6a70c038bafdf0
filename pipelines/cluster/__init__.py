"""Running the jobs under Slurm."""
