source("common.R")
d <- skeletons()
sides <- function(f) sapply(c("less", "greater"), f, simplify = FALSE)
root <- function(f, range) uniroot(f, range, tol = 1e-14)$root
out <- list()

# Rank-biserial r. Newcombe (2006), method 5; and Wilson's interval at the signed ranks' effective size.
f <- na.omit(d$age[d$sex == "F"]); m <- na.omit(d$age[d$sex == "M"])
theta <- mean(outer(f, m, ">") + outer(f, m, "==") / 2); k <- (length(f) + length(m)) / 2 - 1
gap <- function(t) (t - theta)^2 - qchisq(0.95, 1) * t * (1 - t) * (1 + k * (1 - t) / (2 - t) + k * t / (1 + t)) / (length(f) * length(m))
out$independent <- 2 * c(theta, root(gap, c(0, theta)), root(gap, c(theta, 1))) - 1
e <- na.omit(d$age - 40); e <- e[e != 0]; ranks <- rank(abs(e))
share <- sum(ranks[e > 0]) / sum(ranks); size <- sum(ranks)^2 / sum(ranks^2)
out$signed <- 2 * c(share, prop.test(share * size, size, correct = FALSE)$conf.int) - 1

# Epsilon squared and Kendall's W, at 90%.
rank_share <- function(test, most) c(test$statistic / most, sapply(c(0.95, 0.05), function(p) {
  gap <- function(s) pchisq(test$statistic / (1 - s), test$parameter, most * s / (1 - s)) - p
  if (gap(0) < 0) 0 else root(gap, c(0, 0.9))
}))
out$epsilon <- rank_share(kruskal.test(femur ~ sex, d), nrow(d) - 1)
skulls <- example("egyptian-skulls")[1:40, ]
out$kendall_w <- rank_share(friedman.test(as.matrix(skulls[c("maximum_breadth", "basibregmatic_height")])), 40)

# The z test's d. Bonett (2008), with n for n - 1 in the means' own error.
f <- d$femur[d$sex == "F"]; m <- d$femur[d$sex == "M"]; s <- sqrt((var(f) + var(m)) / 2)
around <- function(value, variance) value + c(0, qnorm(c(0.025, 0.975))) * sqrt(variance)
two <- (mean(f) - mean(m)) / s; one <- (mean(d$femur) - 440) / sd(d$femur)
out$z <- list(one = around(one, 1 / 64 + one^2 / 126), known = around((mean(d$femur) - 440) / 20, 1 / 64),
  two = around(two, two^2 * (var(f)^2 / (length(f) - 1) + var(m)^2 / (length(m) - 1)) / (8 * s^4) + (var(f) / length(f) + var(m) / length(m)) / s^2))

# One-sided correlations: with ties and gaps, exact, and partial.
out$correlation <- sides(function(s) list(
  p = sapply(c("pearson", "spearman", "kendall"), function(k) cor.test(d$head, d$age, s, k, exact = FALSE)$p.value, simplify = FALSE),
  exact = sapply(c("spearman", "kendall"), function(k) cor.test(d$femur[1:8], d$tibia[1:8], s, k, exact = TRUE)$p.value, simplify = FALSE),
  interval = cor.test(d$head, d$age, s)$conf.int,
  partial = with(summary(lm(head ~ age + femur, d)), pt(coefficients["age", 3], df[2], lower.tail = s == "less"))))

# Fisher's one-sided test. fisher.test stops its search for the limit early, so the equation is solved here.
counts <- rbind(c(12, 5), c(4, 9)); x <- 3:16
chances <- function(odds) prop.table(dhyper(x, 16, 14, 17) * odds^x)
out$fisher <- sides(function(s) list(p = fisher.test(counts, alternative = s)$p.value,
  limit = root(function(odds) sum(chances(odds)[if (s == "less") x <= 12 else x >= 12]) - 0.05, c(0.01, 100))))

# The paired bootstrap.
set.seed(1)
pairs <- na.omit(d[c("tibia", "humerus")]); n <- nrow(pairs)
b <- boot::boot(pairs, function(p, i) sd(p$tibia[i]) - sd(p$humerus[i]), 99999)
ci <- boot::boot.ci(b, type = c("bca", "perc"), L = boot::empinf(b, type = "jack"))
out$paired <- c(b$t0, ci$bca[4:5], ci$percent[4:5], sd(b$t))
e <- pairs$tibia - pairs$humerus; mu <- round(mean(e)) + 2; t <- function(v) mean(v) / sd(v) * sqrt(n)
out$paired_test <- list(mu = mu, t = t(e - mu), p = mean(abs(replicate(99999, t(sample(e - mean(e), replace = TRUE)))) >= abs(t(e - mu))))

# Bands. Order statistics have beta distributions; Massart's constant gives the band of a distribution function.
y <- d$femur[1:8]; slope <- IQR(y) / diff(qnorm(c(0.25, 0.75))); middle <- mean(quantile(y, c(0.25, 0.75)))
out$qq_band <- middle + slope * qnorm(c(qbeta(0.025, 1:8, 8:1), rev(qbeta(0.975, 1:8, 8:1))))
y <- na.omit(d$age); steps <- c(0, ecdf(y)(sort(unique(y)))); margin <- root(function(e) 2 * exp(-2 * length(y) * e^2) - 0.1, c(0, 1))
out$ecdf_band <- c(pmin(1, steps + margin), rev(pmax(0, steps - margin)))

save_reference("intervals", out)
