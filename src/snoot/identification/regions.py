"""Parts of a photo, as shares of its width and height, so that they hold at any resolution."""

from typing import NamedTuple

from snoot.records.results import Box


class Region(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return max(self.right - self.left, 0.0)

    @property
    def height(self) -> float:
        return max(self.bottom - self.top, 0.0)

    @property
    def area(self) -> float:
        return self.width * self.height

    def shared(self, other: "Region") -> "Region":
        return Region(
            max(self.left, other.left),
            max(self.top, other.top),
            min(self.right, other.right),
            min(self.bottom, other.bottom),
        )

    def overlap(self, other: "Region") -> float:
        """Intersection over union."""
        both = self.shared(other).area
        return both / (self.area + other.area - both) if both else 0.0

    def share_inside(self, other: "Region") -> float:
        both = self.shared(other).area
        return both / self.area if both else 0.0

    def grown(self, margin: float) -> "Region":
        """With `margin` of its own size added on each side, as far as the photo goes."""
        return self.part(Region(-margin, -margin, 1 + margin, 1 + margin)).shared(EVERYTHING)

    def part(self, inner: "Region") -> "Region":
        """The region of the photo that `inner` covers in a crop of this one."""
        return Region(
            self.left + inner.left * self.width,
            self.top + inner.top * self.height,
            self.left + inner.right * self.width,
            self.top + inner.bottom * self.height,
        )

    def to_box(self, size: tuple[int, int]) -> Box:
        """At least one pixel, inside a photo of `size`."""
        width, height = size
        left = min(max(round(self.left * width), 0), width - 1)
        top = min(max(round(self.top * height), 0), height - 1)
        right = min(max(round(self.right * width), left + 1), width)
        return Box(left, top, right, min(max(round(self.bottom * height), top + 1), height))


EVERYTHING = Region(0.0, 0.0, 1.0, 1.0)
