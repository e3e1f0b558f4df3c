"""torchcodec's AudioDecoder and WavDecoder."""

from functools import partial

from ..._audio import read_audio
from ..._errors import UnsupportedError
from ..._source import SourceLike
from ._arguments import require_positive
from ._headers import find_audio
from ._metadata import AudioStreamMetadata
from ._results import AudioSamples


class AudioDecoder:
    """An audio stream, resampled and remixed. Each call is one `surereel.read_audio`."""

    def __init__(
        self,
        source: SourceLike,
        *,
        stream_index: int | None = None,
        sample_rate: int | None = None,
        num_channels: int | None = None,
    ) -> None:
        require_positive(sample_rate=sample_rate, num_channels=num_channels)
        header, self._stream = find_audio(source, stream_index)
        self._source, self._sample_rate, self._channels = source, sample_rate, num_channels
        self.stream_index = header.stream_index
        self.metadata = AudioStreamMetadata(
            **vars(header),
            duration_seconds=header.duration_seconds_from_header,
            begin_stream_seconds=header.begin_stream_seconds_from_header or 0.0,
        )

    def get_all_samples(self) -> AudioSamples:
        return self.get_samples_played_in_range()

    def get_samples_played_in_range(
        self, start_seconds: float = 0.0, stop_seconds: float | None = None
    ) -> AudioSamples:
        """Get the samples of [start_seconds, stop_seconds)."""
        read = partial(
            read_audio,
            self._source,
            start=start_seconds,
            stop=stop_seconds,
            sample_rate=self._sample_rate,
            channels=self._channels,
            stream=self._stream,
            exact=False,
            mixing="ffmpeg",
        )
        try:
            audio = read()  # torchcodec raises at damaged sound, though not at a damaged picture
        except UnsupportedError:
            audio = read(on_damage="warn")  # but it reads an edit that changes the speed
        samples, rate = audio
        return AudioSamples(samples, audio.pts, samples.shape[1] / rate, rate)


class WavDecoder(AudioDecoder):
    """An AudioDecoder that keeps the file's own rate and channels."""

    def __init__(self, source: SourceLike) -> None:
        super().__init__(source)
