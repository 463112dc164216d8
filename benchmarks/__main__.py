"""`python -m benchmarks [NAME…]` prints the measured tables of the docs."""

import sys
from importlib import import_module

NAMES = (
    "ranking",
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
        for table in import_module(f"benchmarks.{name}").tables():
            print(table, flush=True)
    except (FileNotFoundError, ModuleNotFoundError) as error:
        print(f"Skipped the rest of {name}: {error}", file=sys.stderr)
