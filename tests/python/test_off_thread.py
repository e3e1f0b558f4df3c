"""The binding on other threads, at exit and across forks. A fault there ends or hangs the process,
so each scenario runs in its own. SUREREEL_ROUNDS multiplies the repeats."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from clips import CASES, H264, encode

SCENARIOS = Path(__file__).parent / "scenarios"
ROUNDS = int(os.environ.get("SUREREEL_ROUNDS", "1"))


def command(name, *arguments):
    return [sys.executable, "-X", "faulthandler", SCENARIOS / f"{name}.py", *map(str, arguments)]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    # Padded, so that each GOP takes a read of its own.
    padded = f"{H264} -b:v 1500k -maxrate 1500k -bufsize 200k -x264-params filler=1"
    video = encode(tmp_path_factory.mktemp("off_thread") / "clip.mp4", padded)

    def run_scenario(name, *arguments):
        done = subprocess.run(
            command(name, video, *arguments), capture_output=True, text=True, timeout=120 * ROUNDS
        )
        assert (done.returncode, done.stdout, done.stderr) == (0, "done\n", "")

    return run_scenario


@pytest.mark.parametrize("output", ["numpy", "torch"])
def test_a_tensor_is_freed_on_a_thread_that_python_has_never_seen(run, output):
    run("native_free", output, 10 * ROUNDS)


def test_worker_threads_read_a_file_object_and_its_exception_arrives_as_itself(run):
    run("file_object", 20 * ROUNDS)


def test_threads_share_every_kind_of_object(run):
    run("shared_objects", 3 * ROUNDS)


def test_close_during_another_threads_read(run):
    run("close_race", 40 * ROUNDS)


@pytest.mark.parametrize("how", ["collected", "collected_by_a_service", "dropped", "closed"])
def test_a_loaders_iterator_may_end_on_a_thread_that_it_waits_for(run, how):
    run("collected_loader", how)


def test_a_fork_while_other_threads_decode(run):
    run("fork_race", 10 * ROUNDS)


def test_exit_with_live_readers_tensors_and_daemon_threads(run):
    for moment in range(5 * ROUNDS):
        run("busy_exit", moment % 20 / 1000)


@pytest.mark.parametrize("work", ["pipe", "decode"])
def test_ctrl_c_ends_a_call_that_would_not_end(work):
    arguments = command("endless", CASES / "h264.ts", work)
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "inside\n"
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=60)[0] == "interrupted\n"
        finally:
            process.kill()
