"""What the stored forms of the package's classes share. docs/index-format.md lists them."""


def check_pickle_format(version: int, known: int) -> None:
    if version > known:
        raise ValueError(f"this pickle has format {version}; upgrade surereel to read it")
