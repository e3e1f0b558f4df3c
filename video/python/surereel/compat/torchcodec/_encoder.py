"""torchcodec's Encoder, on VideoWriter and write_audio."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..._audio import read_audio
from ..._output import Array, import_torch
from ..._write_audio import write_audio
from ..._writer import VideoWriter
from .._unsupported import refuse
from ._arguments import BadValue, require_cpu, require_positive

if TYPE_CHECKING:
    from typing_extensions import Self

#: Formats that are not called by their files' extension.
_EXTENSIONS = {"matroska": "mkv", "mpegts": "ts", "mpeg": "mpg", "ipod": "m4a", "adts": "aac"}
#: Their samples would clip, so a mix of channels is scaled down for them, as in torchcodec.
_OF_INTEGERS = {".aiff", ".au", ".avi", ".flac", ".wav"}
#: It writes these whatever the channels, as torchcodec does.
_SOUND_CODECS = dict.fromkeys((".m4a", ".m4v", ".mov", ".mp4"), "aac")


class VideoStream:
    """What `Encoder.add_video` gives."""

    def __init__(self, encoder: Encoder, size: tuple[int, int], arguments: dict[str, Any]) -> None:
        self._encoder, self._size, self._arguments = encoder, size, arguments

    def add_frames(self, frames: Array) -> None:
        """Add uint8 (N, 3, H, W)."""
        self._encoder._require_open()
        if frames.ndim != 4 or tuple(frames.shape[2:]) != self._size:
            raise BadValue(f"frames must be (N, 3, *{self._size}), not {tuple(frames.shape)}")
        assert self._encoder._writer is not None
        self._encoder._writer.write(frames)


class AudioStream:
    """What `Encoder.add_audio` gives."""

    def __init__(
        self,
        encoder: Encoder,
        given: tuple[int, int],
        wanted: tuple[int, int],
        bit_rate: int | None,
    ) -> None:
        """The pairs are of a sample rate and a number of channels."""
        self._encoder, self._given, self._wanted = encoder, given, wanted
        self._options = {"b": bit_rate} if bit_rate else {}
        # Sound that is alone in its file, or is to be resampled, waits for the end.
        self._held: list[Array] = []

    def add_samples(self, samples: Array) -> None:
        """Add float32 (channels, samples)."""
        self._encoder._require_open()
        if samples.ndim != 2 or len(samples) != self._given[1]:
            raise BadValue(f"samples must be ({self._given[1]}, N), not {tuple(samples.shape)}")
        if self._encoder._writer is not None and self._given == self._wanted:
            self._encoder._writer.write_audio(samples)
        else:
            self._held.append(samples.clone())

    def _take_held(self, suffix: str) -> Array:
        torch = import_torch()
        samples = torch.cat(self._held, 1) if self._held else torch.zeros(self._wanted[1], 0)
        self._held = []
        if self._given == self._wanted or not samples.numel():
            return samples
        (rate, channels), mixed = self._given, self._wanted[1]
        if suffix.lower() in _OF_INTEGERS:
            loudest = _converted(torch.ones(channels, 1), rate, rate, mixed).max()
            samples /= loudest.clamp(min=1)
        return _converted(samples, rate, *self._wanted)


def _converted(samples: Array, rate: int, new_rate: int, channels: int) -> Array:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "given.wav")
        write_audio(path, samples, rate, codec="pcm_f32le")
        return read_audio(path, sample_rate=new_rate, channels=channels, mixing="ffmpeg").data


class Encoder:
    """Writes a video stream, an audio stream or both, piece by piece."""

    def __init__(self) -> None:
        self._video: VideoStream | None = None
        self._audio: AudioStream | None = None
        self._writer: VideoWriter | None = None
        self._path: Path | None = None
        self._file: Any = None
        self._scratch = ExitStack()
        self._closed = False

    def add_video(
        self,
        *,
        height: int,
        width: int,
        frame_rate: float,
        device: Any = None,
        codec: str | None = None,
        pixel_format: str | None = None,
        crf: float | None = None,
        preset: str | int | None = None,
        extra_options: Mapping[str, Any] | None = None,
    ) -> VideoStream:
        self._require_room_for("video", self._video)
        require_cpu(device, "Encoder")
        require_positive(height=height, width=width, frame_rate=frame_rate)
        named = {"pix_fmt": pixel_format, "crf": crf, "preset": preset}
        options = dict(extra_options or {}) | {k: v for k, v in named.items() if v is not None}
        arguments = {"fps": frame_rate, "video_codec": codec, "options": options}
        self._video = VideoStream(self, (height, width), arguments)
        return self._video

    def add_audio(
        self,
        *,
        sample_rate: int,
        num_channels: int,
        bit_rate: int | None = None,
        out_num_channels: int | None = None,
        out_sample_rate: int | None = None,
    ) -> AudioStream:
        self._require_room_for("audio", self._audio)
        require_positive(sample_rate=sample_rate, num_channels=num_channels)
        require_positive(out_sample_rate=out_sample_rate, out_num_channels=out_num_channels)
        wanted = out_sample_rate or sample_rate, out_num_channels or num_channels
        self._audio = AudioStream(self, (sample_rate, num_channels), wanted, bit_rate)
        return self._audio

    def open_file(self, dest: str | os.PathLike[str]) -> Self:
        """Start a file, whose extension chooses the container. It appears on `close()`."""
        if self._path is not None or not (self._video or self._audio):
            raise BadValue("an Encoder is opened once, after add_video or add_audio")
        if self._video is not None:
            arguments = dict(self._video._arguments)
            if (audio := self._audio) is not None:
                arguments["audio_fps"], arguments["audio_channels"] = audio._wanted
                arguments["audio_options"] = audio._options
                arguments["audio_codec"] = _SOUND_CODECS.get(Path(dest).suffix.lower())
            self._writer = VideoWriter(dest, **arguments)
        self._path = Path(dest)
        return self

    def open_file_like(self, dest: Any, *, format: str) -> Self:
        """Start a temporary file, which `close()` copies to `dest`."""
        if not hasattr(dest, "write"):
            raise BadValue(f"dest must have a write method, and {type(dest).__name__} has none")
        folder = self._scratch.enter_context(tempfile.TemporaryDirectory())
        self.open_file(Path(folder, "encoded").with_suffix(f".{_EXTENSIONS.get(format, format)}"))
        self._file = dest
        return self

    def close(self) -> None:
        """Finish the output."""
        if self._closed or self._path is None:
            return
        try:
            self._finish(self._path)
            if self._file is not None:
                with self._path.open("rb") as finished:
                    shutil.copyfileobj(finished, self._file)
        finally:
            self._discard()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, exc_type: object, exc_val: object, exc_tb: object) -> None:
        if exc_type is None:
            self.close()
        else:
            self._discard()

    def _finish(self, path: Path) -> None:
        audio = self._audio
        if self._writer is not None:
            if audio is not None:
                self._writer.write_audio(audio._take_held(path.suffix))
            self._writer.close()
        elif audio is not None:
            samples = audio._take_held(path.suffix)
            codec = _SOUND_CODECS.get(path.suffix.lower())
            write_audio(path, samples, audio._wanted[0], codec=codec, options=audio._options)

    def _discard(self) -> None:
        self._closed = True
        if self._writer is not None:
            self._writer.discard()
        self._scratch.close()

    def _require_room_for(self, kind: str, present: object) -> None:
        if self._path is not None:
            raise BadValue("streams are added before the Encoder is opened")
        if present is not None:
            refuse(f"a second {kind} stream in an Encoder", "write a file for each")

    def _require_open(self) -> None:
        if self._path is None or self._closed:
            raise BadValue("the Encoder is not open")
