"""From a file's channels to times and powers."""
