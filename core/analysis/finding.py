"""What one check of the model found."""

from typing import NamedTuple

# Each check's chance of a false alarm on data from the model.
ALARM = 0.01


class Finding(NamedTuple):
    code: str
    p_value: float
    text: str
    groups: tuple[str, ...] = ()  # those that it singles out
    allowed_for: bool = False  # by the integrated intervals

    @property
    def alarm(self) -> bool:
        return self.p_value < ALARM and not self.allowed_for
