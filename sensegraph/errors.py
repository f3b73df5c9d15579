"""Failures that a user can act on. Each message says what happened and what to do next."""

from collections.abc import Sequence

from sensegraph.results import Entity, Job, Run


class SensegraphError(Exception):
    """The base of every failure that sensegraph reports."""


class UsageError(SensegraphError, ValueError):
    """An argument or setting is outside what the command accepts."""


class InputError(SensegraphError):
    """A file cannot be read or written, or its contents are not what the command needs."""


class WriteError(InputError, OSError):
    """A file cannot be written, as when the disk is full. `errno` holds the operating system's code."""

    def __init__(self, message: str, errno: int | None = None) -> None:
        super().__init__(message)
        self.errno = errno


class DiskFullError(WriteError):
    """A disk is full, or too full for the work that was asked for. The message names the disk."""


class ServerError(SensegraphError):
    """Neo4j cannot be started, reached or logged in to, or `serve` cannot listen on its port."""


class QueryError(SensegraphError):
    """Neo4j refused a query."""


class TrainingError(SensegraphError):
    """Training cannot start or finish, for example because there is nothing to train on."""


class DivergedError(TrainingError):
    """The loss grew instead of falling."""

    def __init__(self, model: str, epoch: int) -> None:
        super().__init__(
            f"Training {model} had diverged by epoch {epoch}. Nothing was written, and the graph "
            "keeps the vectors that it had. Train again with a lower learning rate."
        )


class RankLostError(TrainingError):
    """Another process of a distributed job died, gave up or cannot be reached."""

    def __init__(self, cause: str = "", joining: bool = False) -> None:
        what = (
            "The ranks of this job could not connect to each other. Check that all were started, and that "
            "GLOO_SOCKET_IFNAME names the network interface between their machines."
            if joining
            else "Another rank of this job has failed, or does not answer; its own log says why. "
            "Run the command again, and it goes on from the last checkpoint."
        )
        super().__init__(f"{what}\nPyTorch reported: {cause}" if cause else what)


class RejectedError(TrainingError):
    """A run scored clearly worse than the live one, so the quality gate kept it from going live.

    `runs` holds all the runs of the job, with their reports.
    """

    def __init__(self, runs: Sequence[Run]) -> None:
        failures = [
            f"{run.id} scores {check['new']:.3f} in the {space} space, and the live run {check['live']:.3f}."
            for run in runs
            for space, check in run.report.get("gate", {}).items()
            if not check["passed"]
        ]
        super().__init__(
            f"{' '.join(failures)} It was kept out, and the graph keeps the vectors that it had. "
            "Check the data and the settings, or pass --no-gate."
        )
        self.runs = list(runs)


class BusyError(SensegraphError):
    """Another job holds the graph's lock. `job` describes it, if it is known."""

    def __init__(self, message: str, job: Job | None = None) -> None:
        super().__init__(message)
        self.job = job


class NoVectorError(SensegraphError):
    """A vector is missing, because its model is not trained or left this entity out."""


class ResizingError(NoVectorError):
    """The vectors cannot be read now, because a run with another dimension is only partly written."""

    def __init__(self) -> None:
        super().__init__(
            "The vectors are changing their dimension. Wait for that job to end or, if it was cut off, "
            "run it again."
        )


class IncompatibleRunError(SensegraphError):
    """A stored run does not match this release's tokenizer, or the sentence encoder that it names."""


class UnknownNameError(SensegraphError, LookupError):
    """Nothing in the graph has this name. `suggestions` holds names that may have been meant."""

    def __init__(self, message: str, suggestions: Sequence[str] = ()) -> None:
        hint = "".join(f"\n  {suggestion}" for suggestion in suggestions)
        super().__init__(f"{message} Did you mean:{hint}" if hint else message)
        self.suggestions = list(suggestions)


class AmbiguousNameError(SensegraphError, LookupError):
    """Several entities have this name. `candidates` holds them."""

    def __init__(self, name: str, candidates: Sequence[Entity]) -> None:
        listed = "".join(f"\n  {entity.id}  {entity.title or ''}".rstrip() for entity in candidates)
        super().__init__(f'"{name}" is the name of several entities. Ask again by id or title:{listed}')
        self.candidates = list(candidates)
