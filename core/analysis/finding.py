"""What one check of the model found."""

from typing import NamedTuple

# Each check's chance of a false alarm on data from the model.
ALARM = 0.01
# From this p-value up, a check has found nothing to look into.
_CLEAR = 0.1


class Finding(NamedTuple):
    code: str
    p_value: float  # NaN where the data are too few for the check
    text: str
    groups: tuple[str, ...] = ()  # those that it singles out
    allowed_for: bool = False  # by the integrated intervals
    too_few: bool = False  # for passing it to mean much

    @property
    def alarm(self) -> bool:
        return self.p_value < ALARM and not self.allowed_for

    @property
    def verdict(self) -> str:
        if self.allowed_for:
            return "allowed for"
        if self.alarm:
            return "fails"
        return "ok" if self.p_value >= _CLEAR and not self.too_few else "unclear"
