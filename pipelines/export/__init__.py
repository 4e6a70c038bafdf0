"""The archive that `joulelab export` makes."""
