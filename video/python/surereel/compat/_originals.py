"""The options under which surereel does what the libraries that it stands in for do."""

from typing import Any

SOUND: dict[str, Any] = {"on_damage": "warn"}
PICTURES: dict[str, Any] = {"on_damage": "warn", "tone_map": False}
