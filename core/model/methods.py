"""The methods' posteriors for a design. Users' fits and the coverage simulation both come here."""

import math
from functools import cached_property

import numpy as np

from ..errors import field_error
from .design import WIDEST_RATIO, Design
from .estimators import estimate
from .integration import Integral, one_node
from .posterior import Posterior
from .priors import Prior
from .thinning import thinned
from .unpooled import Unpooled


class Methods:
    def __init__(self, design: Design, prior: Prior, level: float, *, vanishing: bool = False) -> None:
        self.design = design
        if prior.scale is not None and abs(math.log(prior.scale / design.unit)) > math.log(WIDEST_RATIO):
            raise field_error(
                "prior", "the scale is over 1e20 times larger or smaller than the standard errors"
            )
        self.integral = Integral(design.model, prior.in_units_of(design.unit), level, vanishing)
        self.raw = Unpooled(design)
        self._plugins: dict[str, Posterior] = {}

    def known(self, tau: float) -> Posterior:
        """At a given τ. An unknown σ is taken from within groups."""
        model = self.design.model
        if tau / self.design.unit > WIDEST_RATIO:
            raise field_error("tau2", "τ is over 1e20 times the smallest standard error")
        sigma = np.sqrt(model.within_variance)
        return Posterior(self.design, one_node(model, tau / self.design.unit / sigma, sigma))

    def plugin(self, estimator: str) -> Posterior:
        if estimator not in self._plugins:
            model = self.design.model
            self._plugins[estimator] = Posterior(self.design, one_node(model, *estimate(model, estimator)))
        return self._plugins[estimator]

    @cached_property
    def integrated(self) -> Posterior | Unpooled:
        integral = self.integral
        if integral.tau_moments <= 0:
            return self.raw
        return Posterior(self.design, thinned(integral), integral.tau_moments > 2, integral.sigma_moments > 2)
