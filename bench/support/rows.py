"""What bench.h gives a benchmark in C, for one in Python."""

import sys


def row(work: str, measured: float, target: float, unit: str = "x", at_most: bool = False) -> None:
    """Prints a row of the table. The target is a least value, unless `at_most`."""
    met = measured <= target if at_most else measured >= target
    goal = f"at {'most' if at_most else 'least'} {target:g}{unit}"
    print(f"| {work} | {measured:.2f}{unit} | {goal} | {'yes' if met else 'NO'} |", flush=True)


def note(line: str) -> None:
    """A line of detail that is no part of the table."""
    print(f"  {line}", file=sys.stderr)
