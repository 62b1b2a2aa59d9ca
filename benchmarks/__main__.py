"""Run the named benchmarks, or all of them, and print each figure beside its goal."""

import pkgutil
import sys
from importlib import import_module

import benchmarks

names = [
    module.name
    for module in pkgutil.iter_modules(benchmarks.__path__)
    if module.name != "harness" and not module.name.startswith("_")
]
if unknown := set(sys.argv[1:]) - set(names):
    sys.exit(f"No benchmark named {', '.join(unknown)}; there are: {', '.join(names)}")

for name in sys.argv[1:] or names:
    print(f"\n{name}")
    for row in import_module(f"benchmarks.{name}").run():
        verdict = {True: "met", False: "MISSED", None: ""}[row.met]
        print(f"  {row.name:<62} {row.measured:<36} {row.goal:<12} {verdict}".rstrip(), flush=True)
