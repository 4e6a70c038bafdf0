"""The integrator's states and sums (IM WT310E-01EN chapter 5)."""

from joulelab.instruments.virtual.wt310.inputs import InputReading
from joulelab.instruments.virtual.wt310.scpi import ErrorCode, RejectedError
from joulelab.instruments.virtual.wt310.settings import Settings
from joulelab.instruments.virtual.wt310.status import ITG, ITM, Status

_SUMS = ("TIME", "WH", "WHP", "WHM", "AH", "AHP", "AHM")
# Commands can fail just after a start. Assumed: for so long, the integrator is not yet running.
_START_S = 0.1


class Integrator:
    def __init__(self, status: Status) -> None:
        self._status = status
        self.state = "RESet"
        self.sums = dict.fromkeys(_SUMS, 0.0)
        self._started_s = 0.0
        self._gap_s = 0.0

    def require_reset(self) -> None:
        if self.state != "RESet":
            raise RejectedError(ErrorCode.INVALID_OPERATION)

    def start(self, settings: Settings, time_s: float) -> None:
        if self.state == "STARt":
            raise RejectedError(ErrorCode.INTEGRATION_ALREADY_STARTED)
        if self.state == "TIMeup":
            raise RejectedError(ErrorCode.INVALID_OPERATION)
        if settings.integration_mode == "CONTinuous" and not settings.integration_timer_s:
            raise RejectedError(ErrorCode.SETTING_CONFLICT)
        self._started_s = time_s
        self._enter("STARt", ITG | ITM if settings.integration_timer_s else ITG)

    def stop(self, time_s: float) -> None:
        if self.state != "STARt" or time_s < self._started_s + _START_S:
            raise RejectedError(ErrorCode.INTEGRATION_NOT_STARTED)
        self._enter("STOP", 0)

    def reset(self, *, force: bool = False) -> None:
        if self.state == "STARt" and not force:
            raise RejectedError(ErrorCode.RESET_WHILE_INTEGRATING)
        self.sums = dict.fromkeys(_SUMS, 0.0)
        self._gap_s = 0.0
        self._enter("RESet", 0)

    def add(
        self, settings: Settings, start_s: float, span_s: float, measured: InputReading | None
    ) -> None:
        """Count whole intervals. A gap takes the next reading (IM WT310E-01EN 5-12)."""
        if self.state != "STARt" or start_s < self._started_s:
            return
        self._gap_s += span_s
        if measured is None:
            return
        span_s, self._gap_s = self._gap_s, 0.0
        timer_s = settings.integration_timer_s
        total_s = round(self.sums["TIME"] + span_s, 6)
        if timer_s and total_s >= timer_s:
            if settings.integration_mode == "NORMal":
                span_s, total_s = timer_s - self.sums["TIME"], timer_s
                self._enter("TIMeup", 0)
            elif total_s > timer_s:
                self.sums = dict.fromkeys(_SUMS, 0.0)
                span_s = total_s = total_s % timer_s
        self.sums["TIME"] = total_s
        _, current_ratio, power_ratio = settings.ratios
        for name, value in (
            ("WH", measured.power_w * power_ratio),
            ("AH", measured.current.reading * current_ratio),
        ):
            for signed in (name, name + ("P" if value >= 0 else "M")):
                self.sums[signed] += value * span_s / 3600

    def _enter(self, state: str, condition: int) -> None:
        self.state = state
        self._status.set_condition(ITG | ITM, condition)
