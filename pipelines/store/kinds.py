"""The kinds of record in data/. Those that hold what a reader of instruments/ gives are here."""

from typing import Literal, get_args

from joulelab.configs.parsing.options import quantity
from joulelab.instruments.formats.benchmarks.entry import Findings, Program
from joulelab.instruments.targets.prebuilt import Ending
from joulelab.records import Imported, Manifest, Numbered, Record, Source, Stored, Unbuilt
from joulelab.text import digest


class BenchmarkOptions(Record):
    """The options of `joulelab import`, as they were typed."""

    workload: str | None = None
    operation: str | None = None
    implementation: str | None = None
    target: str | None = None
    clock: str | None = None

    @property
    def clock_hz(self) -> float | None:
        return None if self.clock is None else quantity("--clock", self.clock, "Hz")


class ImportedBenchmarks(Numbered):
    """The manifest of a file that another tool wrote. Its rows replace those of earlier ones."""

    kind: Literal["benchmarks"] = "benchmarks"
    bench: str
    file: str  # the only key of `checksums`
    file_format: str  # a key of FORMATS
    options: BenchmarkOptions
    found: Findings | None = None  # what was read from the file; None before format 3

    @property
    def sha256(self) -> str:
        return self.checksums[self.file]

    def flaw(self) -> str | None:
        return super().flaw() or self._lacks(self.file)


class Slot(Record):
    """Which file of which image, on which bench. Its path, baud and clock are no part of this."""

    bench: str
    source: Source
    target: str
    workload: str
    implementation: str
    program: Program

    @property
    def key(self) -> str:
        return digest(self.model_dump())


class ImageRun(Numbered):
    """The manifest of one run of a prebuilt image, beside its transcript."""

    kind: Literal["foreign"] = "foreign"
    slot: Slot
    attempt: str  # shared by the runs that were asked for together
    planned: tuple[str, ...]  # the keys of that attempt's slots
    file: str  # the image's name
    sha256: str  # of that file
    baud: int
    timeout_s: float
    emulator: str | None = None
    instructions_per_count: float | None = None  # of the image's counter, in the emulator
    ending: Ending = "interrupted"
    emulator_said: str = ""

    @property
    def is_inconclusive(self) -> bool:
        """A real board's silence says nothing of the image: a cable may be loose."""
        return self.ending == "silent" and self.emulator is None


MODELS: dict[str, type[Stored]] = {
    kind: model
    for model in (Manifest, Imported, ImportedBenchmarks, ImageRun, Unbuilt)
    for kind in get_args(model.model_fields["kind"].annotation)
}
