"""Print the measurements as a Markdown table. Arguments name the groups to run."""

import sys

from .assistant import assistant, conversations
from .browser import in_chromium
from .exposed import edit_requests, exposed
from .reading import reading
from .scanner import scanner
from .server import growth, requests, script, stores

RUNS = (requests, exposed, edit_requests, reading, script, growth, stores, scanner, in_chromium)
RUNS += (assistant, conversations)
GROUPS = {run.__name__: run for run in RUNS}


def figure(value: float, unit: str) -> str:
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


print("| Measure / baseline | Measured | Baseline | Ratio | Target |\n|---|---|---|---|---|")
for name in sys.argv[1:] or GROUPS:
    for measure, value, baseline, target, unit in GROUPS[name]():
        ratio = value / baseline
        verdict = "" if target is None else f"{target:g}" + (" MISSED" if ratio > target else "")
        figures = f"{figure(value, unit)} | {figure(baseline, unit)} | {ratio:.3g}"
        print(f"| {measure} | {figures} | {verdict} |", flush=True)
