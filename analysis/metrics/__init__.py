"""From windows to metrics with error bars, and their sums and ratios."""
