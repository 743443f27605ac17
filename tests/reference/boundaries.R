# Writes boundaries.txt and power.txt with gsDesign: `Rscript boundaries.R`, in this folder.
library(gsDesign)

spending <- list("pocock" = sfLDPocock, "obrien-fleming" = sfLDOF)
design <- function(rule, alpha, timing) {
  gsDesign(k = length(timing), test.type = 1, alpha = alpha, timing = timing, sfu = spending[[rule]], r = 80, tol = 1e-10)
}
timing <- function(every, horizon) unique(c(seq(every, horizon, by = every), horizon)) / horizon
numbers <- function(values) paste(sprintf("%.6f", values), collapse = " ")

# Each look's boundary for z, at a horizon of 1,000.
lines <- c()
for (rule in names(spending)) for (alpha in c(0.005, 0.025, 0.1)) for (every in c(200, 300, 500)) {
  keys <- sprintf("stop_rule = '%s', alpha = %g, stop_every = %d", rule, alpha, every)
  lines <- c(lines, paste0(keys, ": ", numbers(design(rule, alpha, timing(every, 1000))$upper$bound)))
}
writeLines(lines, "boundaries.txt")

# Power and expected size for two normal arms with sd 1, split evenly over 20,000 rounds at a one-sided 0.025.
lines <- c()
for (rule in names(spending)) for (every in c(2000, 4000)) for (lift in c(0, 0.02, 0.04)) {
  times <- timing(every, 20000)
  bounds <- design(rule, 0.025, times)$upper$bound
  found <- gsProbability(k = length(times), theta = lift / 2, n.I = 20000 * times, a = rep(-20, length(times)), b = bounds, r = 80)
  lines <- c(lines, sprintf("%s %d %g %s", rule, every, lift, numbers(c(sum(found$upper$prob), found$en))))
}
writeLines(lines, "power.txt")
