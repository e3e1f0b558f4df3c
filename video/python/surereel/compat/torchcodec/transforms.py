"""torchcodec.transforms, which can be imported but not used."""

from .._unsupported import unsupported

CenterCrop = unsupported("torchcodec.transforms.CenterCrop", "use surereel.Video's center_crop")
RandomCrop = unsupported("torchcodec.transforms.RandomCrop", "use surereel.Video's crop")
Resize = unsupported("torchcodec.transforms.Resize", "use surereel.Video's size")
