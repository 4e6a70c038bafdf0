"""Config models, their loader, and the shipped YAML."""
