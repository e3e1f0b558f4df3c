"""Draw the results of `race.py --json`: chart.py RESULTS.json CHART.svg"""

import json
import sys
from pathlib import Path

import matplotlib.pyplot as plt

MARKERS = "osD^vPX*"


def main() -> None:
    results, chart = sys.argv[1:]
    races: dict[str, dict[str, float]] = json.loads(Path(results).read_text())["races"]
    peers = sorted({name for best in races.values() for name in best} - {"surereel", "bare"})
    plt.rcParams["svg.fonttype"] = "none"
    figure, axes = plt.subplots(figsize=(8, 1.2 + 0.28 * len(races)), layout="constrained")
    for peer, marker in zip(peers, MARKERS):
        rows = [(row, best) for row, best in enumerate(races.values()) if peer in best]
        ratios = [best[peer] / best["surereel"] for _, best in rows]
        axes.scatter(ratios, [row for row, _ in rows], label=peer, marker=marker, alpha=0.8)
    axes.axvline(1, color="black", linewidth=1)
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set_xlabel("A peer's time over surereel's. Left of the line, the peer is faster.")
    axes.set_yticks(range(len(races)), list(races))
    axes.invert_yaxis()
    axes.grid(alpha=0.3)
    axes.legend(loc="upper right")
    figure.savefig(chart, metadata={"Date": None, "Creator": None} if chart.endswith("svg") else {})


if __name__ == "__main__":
    main()
