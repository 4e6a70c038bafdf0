"""Whether to trust a number, and whether it meets the profile."""
