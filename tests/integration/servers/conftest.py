import pytest

from store import forget_the_users_settings


@pytest.fixture(scope="module", autouse=True)
def _no_user_settings():
    with pytest.MonkeyPatch.context() as monkeypatch:
        forget_the_users_settings(monkeypatch)
        yield
