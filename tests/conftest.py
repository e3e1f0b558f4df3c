import os
import signal
import subprocess

import pytest

from store import Store, forget_the_users_settings

# A shell's background job ignores SIGINT, and so would the programs that tests send Ctrl-C to.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def mismatched_ffmpeg(tmp_path_factory):
    """An environment in which the loaded libswresample claims to be version 99.1.100."""
    library = tmp_path_factory.mktemp("shim") / "libversion.so"
    source = "unsigned swresample_version(void) { return 99 << 16 | 1 << 8 | 100; }"
    compile_it = ["cc", "-shared", "-fPIC", "-x", "c", "-", "-o", library]
    subprocess.run(compile_it, input=source, text=True, check=True)
    return {**os.environ, "LD_PRELOAD": f"{os.environ.get('LD_PRELOAD', '')} {library}"}


@pytest.fixture
def no_user_settings(monkeypatch):
    forget_the_users_settings(monkeypatch)


@pytest.fixture
def store(no_user_settings):
    with Store() as server:
        yield server
