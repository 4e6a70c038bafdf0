"""A meter's limit of error, and its calibrations."""
