"""decord's VideoReader, over surereel."""

from ..._errors import Error as DECORDError
from .._unsupported import unsupported
from . import bridge, ndarray, ndarray as nd, video_reader
from .ndarray import cpu, gpu
from .video_reader import VideoReader

# The release whose interface this follows.
__version__ = "0.6.0"

AudioReader = unsupported("decord.AudioReader", "use surereel.read_audio")
AVReader = unsupported("decord.AVReader", "use surereel.read_video")
VideoLoader = unsupported("decord.VideoLoader", "use surereel.ClipLoader")

__all__ = ["DECORDError", "VideoReader", "bridge", "cpu", "gpu", "nd", "ndarray", "video_reader"]
