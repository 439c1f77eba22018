"""Process-wide settings that training borrows, and gives back."""

import contextlib
import gc
import signal
import threading
from collections.abc import Iterator

import torch
from threadpoolctl import threadpool_limits


@contextlib.contextmanager
def using_threads(threads: int | None) -> Iterator[None]:
    """It also reports a lack of memory as Python does, and frees what the work inside held."""
    usual = torch.get_num_threads()
    torch.set_num_threads(threads or 1)
    torch.ones(2**18).sum()  # Torch's threads start now: later they would inherit the flushing.
    torch.set_flush_denormal(True)  # Unlikely moves have tiny gradients, which are slow otherwise.
    try:
        # The games' threads each call NumPy.
        with threadpool_limits(1, user_api="blas"), torch.random.fork_rng(devices=[]):
            yield
    except (RuntimeError, ValueError) as error:
        if any(words in str(error) for words in ("can't allocate memory", "out of memory")):
            raise MemoryError(
                "try fewer num_games or rollout_steps, or more minibatches"
            ) from error
        raise
    finally:
        gc.collect()  # A learner's parts refer to one another, and hold hundreds of megabytes.
        torch.set_flush_denormal(False)
        torch.set_num_threads(usual)


@contextlib.contextmanager
def catching_stops() -> Iterator[list[int]]:
    """Collect Ctrl-C and SIGTERM in a list, so that the run can stop where it is safe."""
    caught: list[int] = []
    usual = {}
    if threading.current_thread() is threading.main_thread():
        for number in (signal.SIGINT, signal.SIGTERM):
            usual[number] = signal.signal(number, lambda received, _: caught.append(received))
    try:
        yield caught
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler or signal.SIG_DFL)
