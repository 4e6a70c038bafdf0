"""A rule profile: what a measurement must meet to conform. A rule left out is not checked."""

from pydantic import PositiveInt

from joulelab.configs.parsing.fields import Celsius, Config, Seconds, Share


class Profile(Config):
    title: str
    meter_error: Share | None = None
    calibration_age: Seconds | None = None
    window_length: Seconds | None = None
    windows: PositiveInt | None = None
    operations_per_window: PositiveInt | None = None
    lost_readings: Share | None = None
    scatter: Share | None = None
    lowest_temperature: Celsius | None = None
    highest_temperature: Celsius | None = None

    # These decide `status` and not `conforms`, so they hold under every profile.
    drift: Share = 0.01
    independent_readings: PositiveInt = 30
    varying_runs: PositiveInt = 10
