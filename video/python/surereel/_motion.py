"""The motion vectors of some frames."""

from typing import Literal, NamedTuple

from ._output import Array
from ._pickles import public


@public
class Motion(NamedTuple):
    """The motion vectors that an encoder stored, with an entry in each list for each frame.

    Attributes:
        kind: "I", "P" or "B".
        vectors: float32 (N, 7): top, left, height, width, dy, dx and direction. The block came
            from (top + dy, left + dx) of an earlier picture (-1) or a later one (1). These are
            pixels of the upright picture, before any crop or resize. A block whose motion is
            unknown has no row.
    """

    kind: list[Literal["I", "P", "B"]]
    vectors: list[Array]

    def __repr__(self) -> str:
        return f"<Motion of {len(self.kind)} frames, {sum(map(len, self.vectors))} vectors>"
