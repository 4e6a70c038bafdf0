"""A stretch of a recording, in seconds from its first sample."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from joulelab.errors import InputError

_MAX_WINDOW_S = 1e7  # four months; `spec` needs a number for each second


class OutsideTraceError(InputError):
    """A window begins before the trace, or ends after it."""


@dataclass(frozen=True)
class Span:
    start_s: float
    end_s: float

    def __str__(self) -> str:
        return f"{self.start_s:.10g}:{self.end_s:.10g}"


def check_spans(spans: Sequence[Span]) -> None:
    for span in spans:
        if span.end_s <= span.start_s:
            raise InputError(f"The window {span} must end after it starts.")
        if span.start_s < 0:
            raise OutsideTraceError(
                f"The window {span} starts before the trace, whose first sample is 0 s."
            )
        if span.end_s - span.start_s > _MAX_WINDOW_S:
            raise InputError(
                f"The window {span} is longer than {_MAX_WINDOW_S:g} s; are these seconds?"
            )
    for first, second in pairwise(sorted(spans, key=lambda span: span.start_s)):
        if second.start_s < first.end_s:
            raise InputError(f"The windows {first} and {second} overlap, so they are not repeats.")
