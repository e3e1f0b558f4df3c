"""Writing sound alone."""

import os
from collections.abc import Mapping
from typing import Any

from . import _native
from ._options import plain
from ._output import Array, view_of
from ._pickles import public
from ._writer import encoding_from, samples_from


@public
def write_audio(
    path: str | os.PathLike[str],
    samples: Array,
    sample_rate: int,
    *,
    codec: str | None = None,
    options: Mapping[str, Any] | None = None,
    timeout: float | None = None,
) -> None:
    """Write a file of sound. If that fails, a file that was already there stays whole.

    Args:
        path: Its extension chooses the container, such as .wav, .flac, .mp3 or .m4a.
        samples: (channels, samples), as floats from -1 to 1, int16 or int32.
        codec: The container's usual one by default.
        options: FFmpeg's options for the encoder, such as {"b": 128000}.
    """
    sound = samples_from(samples, "samples")
    encoding = encoding_from("audio", codec, options)
    native = _native.WriterOptions(
        {"audio_fps": plain(sample_rate), "audio_options": encoding, "timeout": plain(timeout)}
    )
    _native.write_audio(os.fsencode(path), view_of(sound), native)
