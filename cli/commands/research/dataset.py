"""`thirtyone dataset`"""

import functools
import itertools
import json
import signal
from pathlib import Path
from typing import Annotated

from ...output import announce_compiling, notice, progress_bar
from .. import options

MOST_POSITIONS = 10**7
IDLE_SECONDS = 10
"""A worker then leaves, so none outlives a command that is killed."""


def dataset(
    positions: Annotated[int, options.count_option(help="How many lines to write.")],
    out: Annotated[Path, options.file_option(help="The file to write, such as train.jsonl.")],
    players: options.PlayersOption = 2,
    rules: options.RulesOption = "county",
    seed: options.SeedOption = 0,
    workers: options.WorkersOption = None,
) -> None:
    """Write positions and their moves' values, to train a language model on."""
    from joblib.externals.loky import ProcessPoolExecutor

    from ....agents.text.dataset import positions_of
    from ....env import load_rules
    from ....env.support.checks import whole_number
    from ....env.support.cores import in_order, usable_cores
    from ....env.support.files import PARTIAL_SUFFIX, check_destination, move

    announce_compiling()
    whole_number(positions, "--positions", 1, MOST_POSITIONS)
    cores = min(usable_cores(), positions // 20 + 1)
    workers = cores if workers is None else min(whole_number(workers, "--workers", 1), cores)
    check_destination(out)
    work = functools.partial(positions_of, players=players, rules=load_rules(rules), seed=seed)
    first = work(0)  # Here, so that a bad table is refused and the code is compiled only once.
    partial = Path(f"{out.resolve()}{PARTIAL_SUFFIX}")
    deaf = signal.SIGINT, signal.SIG_IGN  # Ctrl-C is for this process, which stops the others.
    pool = ProcessPoolExecutor(
        workers, timeout=IDLE_SECONDS, initializer=signal.signal, initargs=deaf
    )
    lines = itertools.chain.from_iterable(in_order(pool, work, itertools.count(1), workers))
    try:
        with partial.open("wb") as file, progress_bar("Positions") as report:
            for done, line in zip(range(positions), itertools.chain(first, lines), strict=False):
                file.write(f"{json.dumps(line)}\n".encode())
                report(done + 1, positions, f"{done + 1:,}")
    except KeyboardInterrupt:
        notice(f"Stopped. The positions so far are in {partial}.")
        raise
    finally:
        pool.shutdown()
    move(partial, out.resolve())
    notice(f"Wrote {out}.")
