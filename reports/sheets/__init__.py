"""Pictures that belong to no experiment: of a trace, and of a calibration."""
