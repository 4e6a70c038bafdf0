"""Reading, writing and verifying data/."""
