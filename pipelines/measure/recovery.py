"""Outlasting a bench's troubles: a port that vanishes, a meter or a probe that stops answering."""

import logging
import time
from collections.abc import Callable

from joulelab.errors import MeterError, TargetError, ToolError, WiringError
from joulelab.instruments.benches import Devices

log = logging.getLogger(__name__)

DEVICE_ERRORS = (TargetError, MeterError, ToolError)
_FIRST_PAUSE_S = 0.25
_LONGEST_PAUSE_S = 10.0


def retry_with_backoff(
    action: Callable[[], None], progress: Callable[[], object], devices: Devices, patience_s: float
) -> None:
    """Call `action` until it returns, with the devices reopened after each failure. Gives up once
    `progress()` has stayed the same for `patience_s`. A bench that has not yet worked gets no
    patience, as it is set up wrongly and someone is still watching."""
    reached, deadline, pause_s = None, None, _FIRST_PAUSE_S
    while True:
        try:
            if deadline is not None:
                devices.reopen()
            return action()
        except DEVICE_ERRORS as error:
            if isinstance(error, WiringError) or not devices.have_worked:
                raise
            if deadline is None or progress() != reached:
                log.info("%s Trying again for up to %g s.", error, patience_s)
                reached, deadline, pause_s = (
                    progress(),
                    time.monotonic() + patience_s,
                    _FIRST_PAUSE_S,
                )
            if time.monotonic() + pause_s > deadline:
                raise
            time.sleep(pause_s)
            pause_s = min(2 * pause_s, _LONGEST_PAUSE_S)
