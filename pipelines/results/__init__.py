"""From data/ to results."""
