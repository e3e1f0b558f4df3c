"""The start-up report."""

from typing import Literal, NamedTuple

from . import _native
from ._pickles import public

LogLevel = Literal[
    "quiet", "panic", "fatal", "error", "warning", "info", "verbose", "debug", "trace"
]


class Library(NamedTuple):
    """One of FFmpeg's libraries, as loaded in this process."""

    version: str
    built_against: str
    path: str


class Cpu(NamedTuple):
    """The processor, as cpuinfo sees it."""

    name: str
    architecture: str
    features: list[str]


class Finding(NamedTuple):
    """Something known about the loaded FFmpeg or this machine. Its `id` is stable."""

    id: str
    severity: Literal["refuse", "work around", "warn"]
    reason: str
    fix: str


@public
class Report:
    """What this process has really loaded. `str()` of it is fit to paste into a bug report.

    Attributes:
        ok: False when the build is refused, so that readers raise `UnsafeBuildError`.
        version: surereel's own version.
        ffmpeg: What FFmpeg calls itself, which is free text.
        license: FFmpeg's licence.
        configuration: The arguments that FFmpeg was configured with.
        trial: How a suspect swscale fared: "not needed", "passed", "crashed" or "could not run".
        libraries: By name, such as "avcodec".
        decoders: The software decoder of each common codec, or None.
        cpu: The processor.
        kernels: The instruction set of each kernel family.
        findings: The rules that apply.
    """

    def __init__(self, json_text: str, text: str) -> None:
        import json  # here, to keep `import surereel` quick

        fields = json.loads(json_text)
        self.ok: bool = fields["ok"]
        self.version: str = fields["version"]
        self.ffmpeg: str = fields["ffmpeg"]
        self.license: str = fields["license"]
        self.configuration: str = fields["configuration"]
        self.trial: str = fields["trial"]
        self.libraries: dict[str, Library] = {
            name: Library(**entry) for name, entry in fields["libraries"].items()
        }
        self.decoders: dict[str, str | None] = fields["decoders"]
        self.cpu: Cpu = Cpu(**fields["cpu"])
        self.kernels: dict[str, str] = fields["kernels"]
        self.findings: list[Finding] = [Finding(**entry) for entry in fields["findings"]]
        self._json_text = json_text
        self._text = text

    def to_json(self) -> str:
        """The same JSON that `video-bench doctor --json` prints."""
        return self._json_text

    def __repr__(self) -> str:
        return self._text


@public
def probe() -> Report:
    """Report on the loaded FFmpeg, the CPU and the kernels. It works on a refused build too."""
    return Report(*_native.probe_json_and_text())


@public
def set_ffmpeg_log_level(level: LogLevel) -> None:
    """Set how much FFmpeg prints, for every package in the process that shares it.

    surereel's decoders are always quiet, but FFmpeg's demuxers can be quieted only this way.
    """
    _native.set_ffmpeg_log_level(level)
