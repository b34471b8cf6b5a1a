"""Times the library, the command and the Python package beside the fastest peer. bench/run starts it, in a folder that holds them."""

import argparse
import re
import subprocess
import sys
import time
import warnings

import numpy as np
from threadpoolctl import threadpool_limits

from races import Entrants, Race, Work, all_races


def best_time(work: Work) -> float:
    """The best of as many runs as fit in a third of a second, and of at least two unless one takes over a second."""
    times: list[float] = []
    while sum(times) < 0.3 or (len(times) < 2 and times[0] < 1):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def run_command(arguments: list[str]) -> None:
    not_converged = 3
    run = subprocess.run(["./retrodict", *arguments], capture_output=True)
    if run.returncode not in (0, not_converged):
        sys.exit(run.stderr.decode())


def fastest_peer(entrants: Entrants) -> tuple[float, bool, str]:
    """Its seconds, whether it finished in them, and its name."""
    results = [(*timed(), name) for name, timed in entrants.self_timed.items()]
    for name, work in entrants.peers.items():
        for threads in 1, None:  # the peer gets the better of the two
            with threadpool_limits(threads):
                results.append((best_time(work), True, name))
    time.sleep(0.2)  # OpenBLAS's threads spin for a while after their last task
    return min(results, default=(0, True, "none"))


def row(race: Race, with_peers: bool) -> str:
    entrants = race.prepare()
    theirs, finished, peer = fastest_peer(entrants) if with_peers else (0, True, "")
    bound = "" if finished else "over "

    def cell(seconds: float) -> str:
        factor = f"{bound}{theirs / seconds:.1f}" if theirs / seconds >= 0.05 else "under 0.1"
        return milliseconds(seconds) + (f" ({factor}×)" if theirs else "")

    library = cell(float(subprocess.check_output(["./library", *entrants.library])))
    command = cell(best_time(lambda: run_command(entrants.command))) if entrants.command else ""
    python = cell(best_time(entrants.python)) if entrants.python else ""
    return f"| {race.task} | {race.size} | {peer} | {bound + milliseconds(theirs) if theirs else ''} | {library} | {command} | {python} |"


def milliseconds(seconds: float) -> str:
    return np.format_float_positional(1e3 * seconds, precision=2 if seconds < 0.1 else 3, fractional=False, trim="-")


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description="Prints a table of times beside those of the fastest peers.")
    parser.add_argument("patterns", nargs="*", metavar="PATTERN", help='run the rows whose "task: size" matches one of these regular expressions')
    parser.add_argument("--list", action="store_true", help="only name the rows")
    parser.add_argument("--slow", action="store_true", help="include the rows that take minutes")
    parser.add_argument("--no-peers", action="store_true", help="time retrodict alone")
    options = parser.parse_args()
    races = [r for r in all_races() if re.search("|".join(options.patterns), f"{r.task}: {r.size}") and (options.slow or not r.slow)]
    if not races:
        parser.error("no row matches; --list names them")
    tasks = [race.task for race in races]
    races.sort(key=lambda race: tasks.index(race.task))
    warnings.simplefilter("ignore")
    if not options.list:
        print("| Task | Size | Fastest peer | Peer, ms | Library, ms | Command, ms | Python, ms |\n|---|---|---|---|---|---|---|")
    for race in races:
        print(f"{race.task}: {race.size}" if options.list else row(race, not options.no_peers), flush=True)


if __name__ == "__main__":
    main()
