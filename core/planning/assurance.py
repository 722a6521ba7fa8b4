"""The question put to simulated studies, and their answer. Loading this costs a plan no time."""

from dataclasses import dataclass
from typing import NamedTuple

from ..model.priors import Prior
from ..numbers import Number, proportion, whole
from ..vocabulary import as_switch

STUDIES = 1024
MOST_SIMULATED_GROUPS = 10_000
USUAL_ASSURANCE = 0.9


@dataclass(frozen=True)
class Simulation:
    assurance: float
    prior: Prior
    seed: int
    estimate_sigma: bool

    @classmethod
    def of(
        cls, assurance: Number | None, prior: str | None, seed: Number | None, estimate_sigma: bool
    ) -> Simulation:
        return cls(
            assurance=USUAL_ASSURANCE if assurance is None else proportion(assurance, "assurance"),
            prior=Prior() if prior is None else Prior.parse(prior),
            seed=1 if seed is None else whole(seed, "seed"),
            estimate_sigma=as_switch(estimate_sigma, "estimate_sigma"),
        )


class Assured(NamedTuple):
    """The design that the integrated interval needs. The figures are None where no design will do."""

    n: int | None
    groups: int | None
    cost: float | None
    probability: float | None  # of meeting the target
    value: float | None  # the precision that is reached with the assurance asked for
    groups_needed: int | None = None  # where no size will do: the fewest with which some size would
