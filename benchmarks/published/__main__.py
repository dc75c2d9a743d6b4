"""python -m benchmarks.published [ROW...]: run the rows that have no result, then write the page.

A stopped run carries on from its checkpoint. The photos are found through SNOOT_DATA.
"""

import argparse
import sys
import time

from benchmarks.published.page import write_page
from benchmarks.published.results import read_result, write_result
from benchmarks.published.rows import ROWS
from snoot.models.cores import thread_count
from snoot.records.errors import SnootError


def measure(name):
    run, started = ROWS[name].run, time.process_time()
    print(f"{name}: {run.command}", flush=True)
    result = run.measure()
    cost = {"cpu_seconds": round(time.process_time() - started), "threads": thread_count()}
    write_result(name, {"command": run.command, **cost, **result})


def main():
    parser = argparse.ArgumentParser(usage=__doc__, epilog=f"Rows: {', '.join(ROWS)}.")
    parser.add_argument("rows", nargs="*", metavar="ROW", help="default: all of them")
    parser.add_argument("--again", action="store_true", help="also rerun finished rows")
    parser.add_argument("--page", action="store_true", help="run nothing; only write the page")
    options = parser.parse_args()
    if unknown := [name for name in options.rows if name not in ROWS]:
        parser.error(f"no row named {unknown[0]}; --help lists them")
    failed = False
    for name in [] if options.page else options.rows or ROWS:
        if options.again or read_result(name) is None:
            try:
                measure(name)
            except SnootError as error:
                print(f"{name}: {error}", file=sys.stderr, flush=True)
                failed = True
    write_page()
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
