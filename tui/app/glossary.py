"""What each quantity means, in plain words and with its formula. Help shows the focused one."""

GLOSSARY = {
    "tau2": "τ² is the variance of the groups' true values: θ ~ N(μ, τ²). Leave it blank to estimate it. "
    "Typing one adds the known-τ interval. To give τ itself, type 2^2 or press ctrl+t.",
    "sigma2": "σ² is the variance of one observation about its group's true value, so a mean of n has "
    "se² = σ²/n. Leave it blank if groups have an se, or an sd to estimate it from. To give σ, type 4^2.",
    "mu": "μ is the centre that groups are pulled towards. Left blank it is estimated, as Σwȳ/Σw with "
    "w = 1/(se² + τ²), and every interval carries its uncertainty.",
    "level": "The probability inside each interval, such as 0.95 or 90%. Intervals are central: "
    "(1 − level)/2 lies beyond each end.",
    "estimator": "How the plug-in estimates τ²: reml (as metafor and lme4 do), ml, pm (Paule–Mandel), "
    "dl (DerSimonian–Laird) or moment = max(0, variance of the means − mean se²).",
    "prior": "The prior on τ for the integrated interval: flat, half-normal:SCALE, half-cauchy:SCALE, "
    "jeffreys or flat-variance. A scale is in the data's units. The posterior is prior × likelihood.",
    "name": "A group's name. Each group needs its own; a blank one is numbered.",
    "n": "The number of observations in a group. With σ² it gives se² = σ²/n.",
    "mean": "A group's observed mean ȳ. Its estimate is Bμ + (1 − B)ȳ, where the shrinkage "
    "B = se²/(se² + τ²). A group with a name alone gets the interval for a new group.",
    "se": "The standard error of a group's mean, σ/√n. Where one is given, n and σ² are not used.",
    "sd": "The sd of a group's single observations, not of its mean. With σ² blank, these estimate it: "
    "σ² = Σ(n − 1)sd²/Σ(n − 1).",
    "covariate": "A covariate x: the group is pulled towards a straight-line fit in x, in place of μ.",
    "means": "The group's mean ȳ. Its effect is b = (1 − B)(ȳ − fixed part). "
    "The variance does not depend on it.",
    "values": "The group's observations, in place of n and the mean, split by spaces or commas.",
    "fixed": "The fixed-effects part of each observation: one number, or one for each value. "
    "A residual is value − fixed part.",
    "variances": "A σ² for each value, where they differ. The data's precision is then Σ1/σ².",
    "correlation": "ρ, among one group's residuals. If equal for all pairs, n observations are worth "
    "n/(1 + (n − 1)ρ), and never more than 1/ρ. If serial (ar1), they are worth (n(1 − ρ) + 2ρ)/(1 + ρ).",
    "structure": "equal: every pair of residuals has correlation ρ. ar1: those k apart have ρ^k.",
    "target": "What must be good enough: the variance V = 1/(1/τ² + n/σ²), the sd √V, "
    "the interval's half-width z√V, or the reliability 1 − V/τ².",
    "goal": "The most that the variance, sd or half-width may be, or the least reliability. "
    "For a variance V, n = σ²(1/V − 1/τ²), rounded up.",
    "have": "The present size. The plan says whether it is enough, "
    "and how many groups of that size would do.",
    "groups": "J, if the centre is estimated from J equal groups. The variance is then se²[(1 − B) + B/J].",
    "assurance": "With τ² blank the table is pilot data, and τ is uncertain. The assured n is the smallest "
    "with P(target met) ≥ assurance.",
    "budget": "Further observations to share among the table's groups. Each goes where it lowers "
    "V = 1/(1/τ² + n/σ²) most.",
    "objective": "Whether the budget minimises the groups' mean variance, or the worst group's.",
    "tau": "The true values of τ to simulate at, as standard deviations. Coverage is the share of "
    "intervals that hold their group's true value.",
    "datasets": "How many datasets to simulate at each τ. A coverage's standard error falls as 1/√datasets.",
    "seed": "Fixes the random draws, so that a result can be repeated.",
    "coverage screen": "cover is the share of intervals that hold the truth, and se its standard error over "
    "datasets; naive wrongly takes intervals as independent. ratio is k, the integrated width over the "
    "method's, and by width is 2Φ(z/k) − 1, the coverage that k alone predicts. "
    "rmse is the estimates' error.",
    "checks screen": "Q = Σ(ȳ − μ)²/se² measures spread beyond noise, I² = 1 − df/Q, and the intraclass "
    "correlation is τ²/(τ² + σ²). Each check raises a false alarm on about 1 in 100 good datasets.",
    "priors screen": "A move is how far a group's endpoint shifts under another prior, "
    "over its interval's width.",
    "ranks screen": "Rank 1 is the highest true value θ. "
    "Ranks are averaged over draws from the joint posterior.",
    "plan screen": "V(n) = 1/(1/τ² + n/σ²) is the variance of a group's true value after n observations.",
    "why screen": "The integrated variance is the average of (1 − B)se², plus that of B²·Var(μ given τ), "
    "plus the variance of the estimate as τ varies.",
    "threshold": "A value X to test against: each group gets P(θ > X), with τ integrated out.",
}
