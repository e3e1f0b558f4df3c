"""Draw the results of `check_cases.py --results`: chart_cases.py RESULTS_DIR CHART.svg"""

import json
import sys
from collections import Counter
from collections.abc import Collection
from pathlib import Path

import matplotlib.pyplot as plt

from checks import PASS, SKIP

RIGHT, OTHER, WRONG, DEAD = "passed", "other faults", "wrong frames or pixels", "crashes and hangs"
COLOURS = {RIGHT: "#9ecae1", OTHER: "#fee391", WRONG: "#fb8a5a", DEAD: "#bdbdbd"}


def outcome(verdicts: Collection[str]) -> str:
    """A case counts once, by its worst fault."""
    if any(verdict.startswith(("CRASH", "TIMEOUT")) for verdict in verdicts):
        return DEAD
    if any("WRONG" in verdict for verdict in verdicts):
        return WRONG
    return RIGHT if set(verdicts) <= {PASS, SKIP} else OTHER


def tally(results: Path) -> Counter[str]:
    return Counter(outcome(case.values()) for case in json.loads(results.read_text()).values())


def main() -> None:
    folder, chart = sys.argv[1:]
    tallies = {results.stem: tally(results) for results in sorted(Path(folder).glob("*.json"))}
    names = sorted(tallies, key=lambda name: tallies[name][RIGHT])
    plt.rcParams["svg.fonttype"] = "none"
    figure, axes = plt.subplots(figsize=(8, 1 + 0.35 * len(names)), layout="constrained")
    drawn = [0] * len(names)
    for kind, colour in COLOURS.items():
        counts = [tallies[name][kind] for name in names]
        bars = axes.barh(names, counts, left=drawn, label=kind, color=colour)
        axes.bar_label(bars, [count or "" for count in counts], label_type="center")
        drawn = [start + count for start, count in zip(drawn, counts)]
    axes.set(xlabel="Cases", xlim=(0, max(drawn)))
    figure.legend(loc="outside upper center", ncols=len(COLOURS), frameon=False)
    figure.savefig(chart, metadata={"Date": None, "Creator": None} if chart.endswith("svg") else {})


if __name__ == "__main__":
    main()
