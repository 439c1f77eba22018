"""A run's TensorBoard log."""

import time
from pathlib import Path
from typing import Any

import numpy as np
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.compat.proto import event_pb2, summary_pb2
from tensorboard.summary.writer.record_writer import RecordWriter

WIN_RATE = "win_rate/"
_events: Any = event_pb2
_summaries: Any = summary_pb2


class TensorBoardLog:
    """It writes at once and in this thread, so that a full disk is an error here."""

    def __init__(self, folder: Path, steps: int) -> None:
        # TensorBoard reads a folder's files in the order of their names.
        self._path = folder / f"events.out.tfevents.{time.time_ns()}.thirtyone"
        self._write(file_version="brain.Event:2")
        # This makes it drop what a killed run logged after its last save.
        self._write(step=steps + 1, session_log=_events.SessionLog(status=_events.SessionLog.START))

    def add(self, steps: int, scalars: dict[str, float]) -> None:
        values = [_summaries.Summary.Value(tag=k, simple_value=v) for k, v in scalars.items()]
        self._write(step=steps, summary=_summaries.Summary(value=values))

    def _write(self, **fields: Any) -> None:
        event = _events.Event(wall_time=time.time(), **fields)
        try:
            with self._path.open("ab") as file:
                RecordWriter(file).write(event.SerializeToString())
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(self._path)) from None


def logged_win_rates(folder: Path) -> dict[str, np.ndarray]:
    """By opponent: [2, points], the decisions so far and the win rates. Damage ends a log early."""
    log = EventAccumulator(str(folder), size_guidance={"scalars": 0}).Reload()
    return {
        tag.removeprefix(WIN_RATE): np.array([(e.step, e.value) for e in log.Scalars(tag)]).T
        for tag in log.Tags()["scalars"]
        if tag.startswith(WIN_RATE) and log.Scalars(tag)
    }
