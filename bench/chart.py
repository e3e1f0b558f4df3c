"""Draw the results of `race.py --json`: chart.py RESULTS.json CHART.svg"""

import json
import sys
from pathlib import Path

import matplotlib.pyplot as plt

MARKERS = "osD^vPX*"
# On one logarithmic scale, the close races would be a blot beside the line.
CLOSE = 3


def main() -> None:
    results, chart = sys.argv[1:]
    races: dict[str, dict[str, float]] = json.loads(Path(results).read_text())["races"]
    peers = sorted({name for best in races.values() for name in best} - {"surereel", "bare"})
    plt.rcParams["svg.fonttype"] = "none"
    figure, (near, far) = plt.subplots(
        ncols=2, sharey=True, figsize=(9, 1.2 + 0.28 * len(races)), layout="constrained"
    )
    for peer, marker in zip(peers, MARKERS):
        rows = [(row, best) for row, best in enumerate(races.values()) if peer in best]
        ratios = [best[peer] / best["surereel"] for _, best in rows]
        for axes in near, far:
            axes.scatter(ratios, [row for row, _ in rows], label=peer, marker=marker, alpha=0.8)
    near.axvline(1, color="black", linewidth=1)
    near.set_xlim(min(0.8, near.dataLim.xmin - 0.1), CLOSE)
    near.set_yticks(range(len(races)), list(races))
    near.invert_yaxis()
    far.set(xscale="log", xlim=(CLOSE, 2 * max(CLOSE, far.dataLim.xmax)))
    far.legend(loc="upper right")
    for axes in near, far:
        axes.xaxis.set_major_formatter("{x:g}")
        axes.grid(alpha=0.3)
    figure.supxlabel("A peer's time over surereel's. Left of the line, the peer is faster.")
    figure.savefig(chart, metadata={"Date": None, "Creator": None} if chart.endswith("svg") else {})


if __name__ == "__main__":
    main()
