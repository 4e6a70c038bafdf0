"""What an experiment asks of its report."""
