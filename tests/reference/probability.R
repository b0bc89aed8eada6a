# Distributions, their fits and posteriors. Needs MASS and mvtnorm.
source("common.R")
d <- skeletons()
out <- list()
areas <- c(1e-9, 0.025, 0.5, 0.9)
law <- function(name, options, x, ...) {
  f <- function(prefix, at, tail = list()) suppressWarnings(do.call(paste0(prefix, name), c(list(at, ...), tail)))
  upper <- list(lower.tail = FALSE)
  list(options = options, x = x, values = cbind(f("d", x), f("p", x), f("p", x, upper)), quantiles = cbind(f("q", areas), f("q", areas, upper)))
}
out$areas <- areas
out$laws <- list(
  normal = law("norm", list(mean = 170, sd = 7), c(100, 165, 170, 240), 170, 7),
  t = law("t", list(df = 4.5), c(-30, 0, 1.445, 200), 4.5),
  "chi-squared" = law("chisq", list(df = 3), c(-1, 0, 2.5, 90), 3),
  f = law("f", list(df = 3, df2 = 17), c(0, 0.2, 3.2, 400), 3, 17),
  binomial = law("binom", list(trials = 100, chance = 0.3), c(-1, 0, 29.5, 30, 80, 100), 100, 0.3),
  bernoulli = law("binom", list(chance = 0.3), c(0, 1), 1, 0.3),
  poisson = law("pois", list(rate = 3.5), c(0, 2, 2.5, 30), 3.5),
  beta = law("beta", list(a = 4, b = 2), c(0, 0.3, 0.9999, 2), 4, 2),
  gamma = law("gamma", list(shape = 0.7, rate = 2), c(0.001, 1, 20), 0.7, 2),
  "log-normal" = law("lnorm", list(mean = 1, sd = 0.5), c(0, 2, 50), 1, 0.5),
  uniform = law("unif", list(minimum = 2, maximum = 6), c(1, 3, 7), 2, 6)
)
sigma <- matrix(c(4, 1, -1, 1, 3, 0.5, -1, 0.5, 2), 3)
points <- rbind(c(0, 0, 0), c(3, 1, 5))
squared <- mahalanobis(points, 1:3, sigma)
out$multivariate <- cbind(sqrt(squared), mvtnorm::dmvnorm(points, 1:3, sigma), pchisq(squared, 3, lower.tail = FALSE))

closed <- function(x, name) with(fit <- MASS::fitdistr(x, name), list(parameters = cbind(estimate, sd), fit = c(loglik, AIC(fit))))
head <- na.omit(d$head[d$sex == "F"])
out$normal <- c(closed(head, "normal"), list(mean_interval = t.test(head)$conf.int, variance = var(head) * c(1 - 1 / length(head), 1),
  sd_interval = sqrt(var(head) * (length(head) - 1) / qchisq(c(0.975, 0.025), length(head) - 1))))
out$"log-normal" <- closed(d$age, "lognormal")
# fitdistr stops after about four digits, so the likelihood equations are solved as well.
shape <- uniroot(function(a) log(a) - digamma(a) - log(mean(d$age)) + mean(log(d$age)), c(1, 99), tol = 1e-13)$root
rate <- shape / mean(d$age)
information <- nrow(d) * matrix(c(trigamma(shape), -1 / rate, -1 / rate, shape / rate^2), 2)
loglik <- sum(dgamma(d$age, shape, rate, log = TRUE))
out$gamma <- list(parameters = cbind(c(shape, rate), sqrt(diag(solve(information)))), fit = c(loglik, 4 - 2 * loglik),
  fitdistr = suppressWarnings(closed(d$age, "gamma"))$parameters)
bones <- na.omit(d[c("femur", "tibia", "head")])
ml <- cov.wt(bones, method = "ML")
loglik <- sum(mvtnorm::dmvnorm(bones, ml$center, ml$cov, log = TRUE))
out$joint <- list(mean = ml$center, covariance = ml$cov, unbiased = cov(bones), fit = c(nrow(bones), 9, loglik, 18 - 2 * loglik))
fit <- glm(sex ~ 1, binomial, d, control = list(epsilon = 1e-14))
out$bernoulli <- c(plogis(coef(fit)), binom.test(sum(d$sex == "M"), nrow(d))$conf.int, logLik(fit), AIC(fit))
fit <- nnet::multinom(site ~ 1, d, trace = FALSE, reltol = 1e-16)
out$categorical <- list(shares = as.vector(prop.table(table(d$site))), fit = c(logLik(fit), AIC(fit)))

out$beta_interval <- qbeta(c(0.025, 0.975), 8 + 4, 2 + 2)
after <- as.vector(table(d$site)) + c(2, 3, 4)
out$dirichlet <- cbind((after - 1) / sum(after - 1), after / sum(after), qbeta(0.025, after, sum(after) - after), qbeta(0.975, after, sum(after) - after))
# The normal posterior by integration, not by its formula.
posterior <- Vectorize(function(m) exp(sum(dnorm(head, m, 2, log = TRUE) - dnorm(head, 43, 2, log = TRUE))) * dnorm(m, 41, 0.8))
moment <- function(f) integrate(function(m) f(m) * posterior(m), 38, 48, rel.tol = 1e-12)$value
centre <- moment(identity) / moment(function(m) 1)
spread <- sqrt(moment(function(m) (m - centre)^2) / moment(function(m) 1))
out$normal_posterior <- c(mean(head), centre, centre, spread, qnorm(c(0.025, 0.975), centre, spread))
save_reference("probability", out)
