# For regenerate.py: Rscript peers.R JOB FILE COVARIATES ESTIMATOR PRIOR
# Prints a line for each value: its path in our JSON, then its numbers.
args <- commandArgs(TRUE)
data <- read.csv(args[2], stringsAsFactors = TRUE)
covariates <- gsub(",", " + ", args[3])
say <- function(path, values) cat(path, sprintf("%.11g", values), "\n")
z <- qnorm(0.975)

fit_rma <- function(...) {
  metafor::rma(data$mean, sei = data$se, mods = reformulate(covariates), data = data, ...)
}

# A new group, at the average of the covariates.
new_group <- function(fit) {
  x <- colMeans(fit$X)
  c(sum(x * fit$beta), sqrt(x %*% fit$vb %*% x + fit$tau2))
}

plugin <- function() {
  method <- c(moment = "HE", dl = "DL", pm = "PM", ml = "ML", reml = "REML")[[args[4]]]
  fit <- fit_rma(method = method, control = list(threshold = 1e-13, tol = 1e-14, maxiter = 10000))
  groups <- metafor::blup(fit)
  say("tau.plugin", sqrt(fit$tau2))
  say("groups.*.plugin.estimate", groups$pred)
  say("groups.*.plugin.sd", groups$se)
  say("groups.*.plugin.lower", groups$pi.lb)
  say("groups.*.plugin.upper", groups$pi.ub)
  say("new_group.plugin.lower", sum(new_group(fit) * c(1, -z)))
}

# metafor's fit at each tau, weighted by its restricted likelihood times the prior.
integrated <- function() {
  prior <- strsplit(args[5], ":")[[1]]
  at <- function(tau) fit_rma(tau2 = tau^2, method = "REML")
  height <- function(tau, fit = at(tau)) {
    exp(as.numeric(logLik(fit))) * switch(prior[1],
      flat = 1,
      "half-normal" = dnorm(tau, sd = as.numeric(prior[2])),
      "half-cauchy" = dcauchy(tau, scale = as.numeric(prior[2])),
      jeffreys = sqrt(sum((tau / (data$se^2 + tau^2))^2)))
  }
  # Even steps in log tau are exact to many digits, since the integrand dies away at both ends.
  step <- 0.1
  tau <- median(data$se) * exp(seq(-22, 7, step))
  fits <- lapply(tau, at)
  mass <- mapply(height, tau, fits) * tau * step
  total <- sum(mass)
  mass <- mass / total
  quantile_of <- function(mean, sd, p) {
    uniroot(function(x) sum(mass * pnorm(x, mean, sd)) - p, c(-1, 1), extendInt = "upX", tol = 1e-13)$root
  }
  groups <- lapply(fits, metafor::blup)
  means <- sapply(groups, function(g) g$pred)
  sds <- sapply(groups, function(g) g$se)
  estimate <- drop(means %*% mass)
  ends <- function(p) sapply(seq_along(estimate), function(j) quantile_of(means[j, ], sds[j, ], p))
  say("groups.*.integrated.estimate", estimate)
  say("groups.*.integrated.sd", sqrt((sds^2 + (means - estimate)^2) %*% mass))
  say("groups.*.integrated.lower", ends(0.025))
  say("groups.*.integrated.upper", ends(0.975))
  new <- sapply(fits, new_group)
  say("new_group.integrated.lower", quantile_of(new[1, ], new[2, ], 0.025))
  say("tau.mean", sum(mass * tau))
  # The sinc series through those same points gives the area below any tau.
  sine_integral <- function(x) integrate(function(t) sin(t) / t, 0, x, subdivisions = 5000, rel.tol = 1e-11)$value
  matters <- mass > 1e-12
  below <- function(u) sum(mass[matters] * (0.5 + sapply(pi * (u - log(tau[matters])) / step, sine_integral) / pi))
  shares <- c(tau.lower = 0.025, tau.median = 0.5, tau.upper = 0.975)
  for (path in names(shares)) {
    near <- log(tau[which(cumsum(mass) > shares[[path]])[1]]) + c(-1.53, 1.03) * step
    say(path, exp(uniroot(function(u) below(u) - shares[[path]], near, tol = 1e-11)$root))
  }
}

mixed <- function() {
  data$group <- factor(data$group, unique(data$group))
  control <- lme4::lmerControl(optCtrl = list(xtol_abs = 1e-12, ftol_abs = 1e-14))
  formula <- reformulate(c(covariates, "(1 | group)"), "value")
  fit <- suppressMessages(lme4::lmer(formula, data, REML = args[4] == "reml", control = control))
  effects <- as.data.frame(lme4::ranef(fit))
  say("tau.plugin", attr(lme4::VarCorr(fit)$group, "stddev"))
  say("sigma2", sigma(fit)^2)
  say("groups.*.plugin.estimate", effects$condval)
  say("groups.*.conditional_variance", effects$condsd^2)
}

list(plugin, integrated, mixed)[[as.integer(args[1])]]()
