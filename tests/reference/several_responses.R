source("common.R")
out <- list()

# Planar shapes as complex vectors: partial fits to their mean, projected on the tangent space there.
apes <- example("ape-skulls")
shapes <- function(kept) {
  m <- as.matrix(apes[kept, -(1:3)])
  z <- m[, c(TRUE, FALSE), drop = FALSE] + 1i * m[, c(FALSE, TRUE), drop = FALSE]
  z <- z - rowMeans(z)
  z / sqrt(rowSums(Mod(z)^2))
}
turned <- function(z, mean) z * exp(-1i * Arg(c(z %*% Conj(mean))))
mean_shape <- function(z) Reduce(function(m, i) { m <- colMeans(turned(z, m)); m / sqrt(sum(Mod(m)^2)) }, 1:200, z[1, ])
tangent <- function(z, mean) {
  z <- turned(z, mean)
  z <- z - outer(Re(c(z %*% Conj(mean))), mean)
  cbind(Re(z), Im(z))
}
t2 <- function(deviations) {
  fit <- lm(prcomp(deviations, center = FALSE)$x[, 1:12] ~ 1)
  with(anova(fit, test = "Hotelling-Lawley")[1, ],
       c(`Hotelling-Lawley` * fit$df.residual, `approx F`, `num Df`, `den Df`, `Pr(>F)`))
}
females <- which(apes$species == "Pan" & apes$sex == "F")
males <- which(apes$species == "Pan" & apes$sex == "M")
centre <- mean_shape(shapes(females))
against <- function(rows) t2(sweep(tangent(shapes(females), centre), 2, colMeans(tangent(shapes(rows), centre))))
both <- mean_shape(shapes(c(females, males[1:26])))
out$shapes <- list(one_row = against(males[1]), rows = against(males),
                   paired = t2(tangent(shapes(females), both) - tangent(shapes(males[1:26]), both)))

d <- na.omit(skeletons())
x <- as.matrix(d[c("femur", "tibia", "humerus", "head")])
out$diagnostics <- unname(do.call(rbind, lapply(c("tibia", "humerus"), function(y) {
  fit <- lm(reformulate(c("femur", "site"), y), d)
  cbind(fitted(fit), resid(fit), rstandard(fit), hatvalues(fit), cooks.distance(fit))
})))
out$intercepts <- unname(coef(lm(cbind(tibia, humerus) ~ femur + site, d))[1, ])
# With two groups, Pillai's trace is the R² of the groups on the variables.
out$adjusted <- summary(lm(as.numeric(d$sex) ~ x))$adj.r.squared
out$site <- unname(unlist(anova(lm(x ~ d$site))[2, c("Pillai", "Pr(>F)")]))
save_reference("several_responses", out)
