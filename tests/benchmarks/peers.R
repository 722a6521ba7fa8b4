# The R side of the benchmarks: Rscript peers.R JOB FILE
args <- commandArgs(TRUE)
job <- args[1]
data <- read.csv(args[2])
suppressMessages(library(if (grepl("lmer", job)) "lme4" else "metafor", character.only = TRUE))

if (job == "metafor") {
  print(blup(rma(mean, sei = se, data = data)))
} else if (job == "time-metafor") {
  once <- function() blup(rma(mean, sei = se, data = data))
  invisible(once())
  runs <- if (nrow(data) > 500) 1 else 50
  cat(median(replicate(3, system.time(for (k in 1:runs) once())[["elapsed"]])) / runs)
} else if (job == "time-rma.mv") {
  once <- function() ranef(rma.mv(mean, se^2, random = ~ 1 | parent / group, data = data))
  invisible(once())
  cat(median(replicate(3, system.time(for (k in 1:10) once())[["elapsed"]])) / 10)
} else if (job == "time-nested-lmer") {
  once <- function() ranef(lmer(value ~ 1 + (1 | parent / group), data), condVar = TRUE)
  invisible(once())
  cat(median(replicate(3, system.time(once())[["elapsed"]])))
} else if (job == "time-rma.glmm") {
  once <- function() rma.glmm(measure = "OR", ai = events1, n1i = n1, ci = events2, n2i = n2, data = data)
  invisible(suppressWarnings(once()))
  cat(median(replicate(3, system.time(suppressWarnings(once()))[["elapsed"]])))
} else if (grepl("glmer", job)) {
  formula <- if (is.null(data$x)) cbind(events, n - events) ~ (1 | group) else cbind(events, n - events) ~ x + z + (1 | group)
  once <- function() suppressMessages(ranef(glmer(formula, data, binomial), condVar = TRUE))
  invisible(once())
  runs <- if (nrow(data) > 500) 1 else 10
  if (job == "time-glmer") cat(median(replicate(3, system.time(for (k in 1:runs) once())[["elapsed"]])) / runs)
} else if (job == "lmer") {
  print(ranef(lmer(value ~ 1 + (1 | group), data), condVar = TRUE))
} else {
  # One line for each design and estimator: tau, then the first group's estimate and its sd.
  for (part in split(data, data$design)) {
    methods <- if (job == "many-lmer") c("REML", "ML") else c("HE", "DL", "PM", "ML", "REML")
    for (method in methods) {
      answer <- tryCatch(suppressWarnings(suppressMessages(
        if (job == "many-lmer") {
          fit <- lmer(value ~ x + (1 | group), part, REML = method == "REML")
          effects <- as.data.frame(ranef(fit))
          c(attr(VarCorr(fit)$group, "stddev"), effects$condval[1], effects$condsd[1])
        } else {
          fit <- rma(mean, sei = se, data = part, method = method,
                     control = list(threshold = 1e-10 * min(part$se)^2 + 1e-12 * var(part$mean), tol = 1e-14,
                                    tau2.max = 100 * var(part$mean), maxiter = 1000))
          c(sqrt(fit$tau2), blup(fit)$pred[1], blup(fit)$se[1])
        })), error = function(e) rep(NaN, 3))
      cat(part$design[1], method, sprintf("%.17g", answer), "\n")
    }
  }
}
