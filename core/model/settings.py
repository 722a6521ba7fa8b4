"""What a fit assumes, beyond its data."""

from dataclasses import dataclass

from ..vocabulary import DEFAULT_ESTIMATOR, DEFAULT_LEVEL
from .priors import Prior


@dataclass(frozen=True)
class Settings:
    sigma2: float | None = None
    tau2: float | None = None
    mu: float | None = None
    estimator: str = DEFAULT_ESTIMATOR
    prior: Prior = Prior()  # noqa: RUF009 (frozen)
    level: float = DEFAULT_LEVEL
    effects: bool = False
    at_own: bool = False  # covariates that vary within groups are left at each group's own mean
    equal_sd: bool = False
    apart: tuple[str, ...] = ()

    @property
    def methods(self) -> list[str]:
        """The pooled ones, in the order that they are shown."""
        return ["plugin", "integrated"] if self.tau2 is None else ["known", "plugin", "integrated"]
