"""torchcodec.samplers, which can be imported but not used."""

from .._unsupported import unsupported

_INSTEAD = "use surereel.ClipLoader or Video.sample"

clips_at_random_indices = unsupported("torchcodec.samplers.clips_at_random_indices", _INSTEAD)
clips_at_random_timestamps = unsupported("torchcodec.samplers.clips_at_random_timestamps", _INSTEAD)
clips_at_regular_indices = unsupported("torchcodec.samplers.clips_at_regular_indices", _INSTEAD)
clips_at_regular_timestamps = unsupported(
    "torchcodec.samplers.clips_at_regular_timestamps", _INSTEAD
)
