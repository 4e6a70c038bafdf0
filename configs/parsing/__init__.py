"""From YAML and options to typed values."""
