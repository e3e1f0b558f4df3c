"""torchcodec's AudioDecoder."""

from ..._audio import read_audio
from ..._source import SourceLike
from ._metadata import AudioStreamMetadata, choose_stream, header_fields, list_streams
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
        stream, self._stream = choose_stream(list_streams(source), "audio", stream_index)
        self._source, self._sample_rate, self._channels = source, sample_rate, num_channels
        self.stream_index = stream.index
        self.metadata = AudioStreamMetadata(
            **header_fields(stream),
            duration_seconds=stream.duration,
            begin_stream_seconds=stream.start or 0.0,
            sample_rate=stream.sample_rate,
            num_channels=stream.channels,
            sample_format=stream.sample_format,
        )

    def get_all_samples(self) -> AudioSamples:
        return self.get_samples_played_in_range()

    def get_samples_played_in_range(
        self, start_seconds: float = 0.0, stop_seconds: float | None = None
    ) -> AudioSamples:
        """Get the samples of [start_seconds, stop_seconds)."""
        audio = read_audio(
            self._source,
            start=start_seconds,
            stop=stop_seconds,
            sample_rate=self._sample_rate,
            channels=self._channels,
            stream=self._stream,
        )
        samples, rate = audio
        return AudioSamples(samples, audio.pts, samples.shape[1] / rate, rate)
