"""The options under which surereel does what the libraries that it stands in for do."""

from typing import Any

PICTURES: dict[str, Any] = {"on_damage": "warn", "tone_map": False}
