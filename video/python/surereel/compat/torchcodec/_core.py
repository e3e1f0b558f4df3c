"""What libraries read to learn whether torchcodec has found an FFmpeg."""

from ... import _native
from ..._probe import probe

# libavcodec 58 came with FFmpeg 4, and the two have risen together since.
ffmpeg_major_version = int(probe().libraries["avcodec"].version.partition(".")[0]) - 54
core_library_path = _native.__file__
