# The window rules of MLPerf Tiny and EEMBC's EnergyRunner. Their score is the median of five
# windows, and joulelab reports the mean, so a result is not an MLPerf score.
title: MLPerf Tiny

windows: 5
window_length: 10 s
operations_per_window: 10
lost_readings: 0.1 %

# joulelab's own.
scatter: 5 %
