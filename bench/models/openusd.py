"""Prints the least time, in milliseconds, in which OpenUSD opens a file and counts its points.

Given a second file, it instead writes the first again as that one.
"""

import importlib
import sys
import time

Usd = importlib.import_module("pxr.Usd")  # it comes without type stubs
QUIET = importlib.import_module("pxr.UsdUtils").CoalescingDiagnosticDelegate()


def open_and_count(path: str) -> float:
    """The lesser of CPU time and wall time, since OpenUSD may use several threads."""
    cpu, wall = time.process_time(), time.perf_counter()
    stage = Usd.Stage.Open(path)
    points = sum(len(prim.GetAttribute("points").Get() or ())
                 for root in [stage.GetPseudoRoot(), *stage.GetPrototypes()]
                 for prim in Usd.PrimRange(root) if prim.GetTypeName() == "Mesh")
    assert points
    return 1000 * min(time.process_time() - cpu, time.perf_counter() - wall)


if len(sys.argv) == 3:
    importlib.import_module("pxr.Sdf").Layer.FindOrOpen(sys.argv[1]).Export(sys.argv[2])
else:
    print(min(open_and_count(sys.argv[1]) for _ in range(7)))
