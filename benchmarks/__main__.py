"""`python -m benchmarks [NAME…]` prints each benchmark's tables, and writes its page in docs/measured."""

import sys
from importlib import import_module

from benchmarks.page import write_page

NAMES = (
    "ranking",
    "speed",
    "networks",
    "peers",
    "multiperiod",
    "penalised_accuracy",
    "reading",
    "preparation",
    "evidence",
    "time_scales",
    "underlying",
    "known",
    "known_peers",
    "known_speed",
    "papers",
    "stability",
    "conditions",
    "sites",
    "interfaces",
    "dashboard",
)

if unknown := set(sys.argv[1:]) - set(NAMES):
    sys.exit(f"No benchmark is named {', '.join(unknown)}. Choose from: {', '.join(NAMES)}.")
for name in sys.argv[1:] or NAMES:
    try:
        benchmark, tables = import_module(f"benchmarks.{name}"), []
        for table in benchmark.tables():
            print(table, flush=True)
            tables.append(table)
    except (FileNotFoundError, ModuleNotFoundError) as error:
        print(f"Skipped the rest of {name}, and left its page as it was: {error}", file=sys.stderr)
    else:
        write_page(name, benchmark.__doc__, tables)
