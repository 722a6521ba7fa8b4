"""What a fit assumes, beyond its data."""

from dataclasses import dataclass

from .priors import Prior


@dataclass(frozen=True)
class Settings:
    sigma2: float | None = None
    tau2: float | None = None
    mu: float | None = None
    estimator: str = "reml"
    prior: Prior = Prior()  # noqa: RUF009 (frozen)
    level: float = 0.95
    effects: bool = False
    at_own: bool = False  # covariates that vary within groups are left at each group's own mean
    equal_sd: bool = False
    apart: tuple[str, ...] = ()
