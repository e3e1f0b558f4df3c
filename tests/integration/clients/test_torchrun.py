import os
import re
import subprocess
import sys
from pathlib import Path

EXAMPLE = Path(__file__).parents[3] / "examples/train_ddp.py"
# torchrun's store listens on every address whatever it is told, so it gets a network of its own.
LOOPBACK_ONLY = [
    "unshare",
    "--map-root-user",
    "--net",
    "sh",
    "-c",
    'ip link set lo up && exec "$@"',
    "-",
]


def train(folder, epochs):
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    arguments = ["--master-addr=127.0.0.1", EXAMPLE, folder, f"--epochs={epochs}"]
    result = subprocess.run(
        [*LOOPBACK_ONLY, *torchrun, *arguments],
        env={**os.environ, "GLOO_SOCKET_IFNAME": "lo"},
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


def epochs_in(output):
    pattern = r"epoch (\d+): loss (\S+), accuracy (\S+), clips (\d+)"
    return [tuple(map(float, numbers)) for numbers in re.findall(pattern, output)]


def test_two_ranks_learn_and_resume(tmp_path):
    output = train(tmp_path / "unbroken", 12)
    _, losses, accuracies, clips = zip(*epochs_in(output))
    assert clips == (96,) * 12
    assert len(re.findall(r"skipped .*000\.mp4", output)) == 12
    assert losses[0] > 1.2 and losses[-1] < 0.3 and accuracies[-1] > 0.9

    resumed = train(tmp_path / "resumed", 2) + train(tmp_path / "resumed", 4)
    assert epochs_in(resumed) == epochs_in(output)[:4]
