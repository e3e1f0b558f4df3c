"""torchcodec.encoders, which can be imported but not used."""

from .._unsupported import unsupported

AudioEncoder = unsupported("torchcodec.encoders.AudioEncoder", "install torchcodec for it")
VideoEncoder = unsupported("torchcodec.encoders.VideoEncoder", "use surereel.write_video")
