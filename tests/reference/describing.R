# Correlation, normality, outliers, counts and power. Needs nortest, tseries, ppcor, EnvStats, outliers and pwr.
source("common.R")
d <- skeletons()
bones <- c("femur", "tibia", "head", "age") # tibia and head have gaps, and age has ties
out <- list()
set.seed(1)

pairs_of <- function(data, test) t(combn(names(data), 2, function(v) {
  both <- na.omit(data[v])
  test(both[[1]], both[[2]])
}))
methods <- c("pearson", "spearman", "kendall")
out$correlation <- sapply(methods, simplify = FALSE, function(method) {
  found <- pairs_of(d[bones], function(x, y) with(cor.test(x, y, method = method, exact = FALSE), c(length(x), estimate, p.value)))
  cbind(found, p.adjust(found[, 3]))
})
out$pearson_intervals <- pairs_of(d[bones], function(x, y) cor.test(x, y, conf.level = 0.9)$conf.int)
out$covariance <- cov(d[bones], use = "pairwise")
out$complete <- cor(d[bones], use = "complete")
out$by_group <- sapply(split(d, d$site), function(s) with(cor.test(s$tibia, s$head), c(estimate, p.value)))
out$partial <- sapply(methods[1:2], simplify = FALSE, function(method) {
  complete <- na.omit(d[bones])
  all <- ppcor::pcor(complete, method)
  given <- ppcor::pcor.test(complete$femur, complete$tibia, complete[c("head", "age")], method)
  list(all = cbind(all$estimate[lower.tri(all$estimate)], all$p.value[lower.tri(all$estimate)]), given = c(given$estimate, given$p.value))
})
out$exact_ranks <- c(cor.test(d$femur[1:9], d$humerus[1:9], method = "spearman")$p.value,
  cor.test(d$femur[1:40], d$humerus[1:40], method = "kendall", exact = TRUE)$p.value)
# With ties R only approximates, so all 40,320 pairings are counted.
tied <- list(x = c(1, 1, 2, 3, 3, 3, 4, 5), y = c(2, 1, 2, 2, 5, 3, 5, 4))
orders <- e1071::permutations(8)
out$tied <- c(tied, sapply(methods[2:3], simplify = FALSE, function(method) {
  null <- apply(orders, 1, function(o) cor(tied$x, tied$y[o], method = method))
  observed <- cor(tied$x, tied$y, method = method)
  c(observed, mean(abs(null) >= abs(observed) - 1e-12))
}))

both <- function(test) c(test$statistic, test$p.value)
normal <- function(x) list(shapiro_wilk = both(shapiro.test(x)), anderson_darling = both(nortest::ad.test(x)),
  lilliefors = both(nortest::lillie.test(x)), jarque_bera = both(tseries::jarque.bera.test(x)))
out$normality <- lapply(c(split(d$age, d$sex), split(d$head, d$site), split(d$tibia, d$site)), function(x) normal(x[!is.na(x)]))
out$shapiro_small <- t(sapply(c(3:6, 11, 12), function(n) both(shapiro.test(d$femur[1:n]))))
skulls <- example("egyptian-skulls")
out$normality_large <- normal(skulls$nasal_height)
# Above 0.1 nortest's p is a rough formula, so the null distribution is simulated at the sample's own size.
distance <- function(x) max(abs(pnorm(sort(x), mean(x), sd(x)) - (seq_along(x) - 0.5) / length(x))) + 0.5 / length(x)
waves <- function(n) qnorm(ppoints(n)) + 2 * sin(3 * qnorm(ppoints(n))) / sqrt(n)
out$lilliefors_simulated <- sapply(list(d$femur, waves(1000)), function(x) mean(replicate(40000, distance(rnorm(length(x)))) >= distance(x)))

spoiled <- replace(d$tibia, c(3, 9), c(455, 457)) # two outliers, of which one masks the other
rosner <- EnvStats::rosnerTest(setNames(spoiled, rownames(d))[!is.na(spoiled)], k = 5, warn = FALSE)
out$rosner <- with(rosner$all.stats, list(steps = cbind(Value, `R.i+1`, `lambda.i+1`), outlier = Outlier))
out$grubbs <- with(outliers::grubbs.test(d$age), c(statistic[1], 2 * p.value))
out$dixon <- lapply(c(6, 9, 12, 25), function(n) {
  x <- c(d$femur[2:n], 560)
  gap <- if (n <= 10) 1 else 2
  trim <- if (n <= 7) 0 else if (n <= 13) 1 else 2
  ratio <- unname(outliers::dixon.test(x)$statistic)
  # The chance of a larger ratio, from the joint density of the gap's lower end b and the range's lower end a:
  # the largest value must lie beyond b + (b - a) ratio / (1 - ratio).
  inner <- function(b) integrate(function(a) {
    above <- pnorm(b, lower.tail = FALSE)
    beyond <- pnorm(b + (b - a) * ratio / (1 - ratio), lower.tail = FALSE)
    pnorm(a)^trim * dnorm(a) * (pnorm(b) - pnorm(a))^(n - gap - trim - 2) * (above^gap - (above - beyond)^gap)
  }, -10, b, rel.tol = 1e-11, abs.tol = 1e-22, stop.on.error = FALSE)$value * dnorm(b)
  ways <- factorial(n) / factorial(trim) / factorial(n - gap - trim - 2) / factorial(gap)
  p <- 2 * ways * integrate(Vectorize(inner), -6, 7, rel.tol = 1e-10, abs.tol = 0)$value
  list(n = n, ratio = ratio, p = p, printed_critical = unname(outliers::qdixon(0.025, n, 10 * gap + trim)))
})

d$old <- ifelse(d$age > 30, "yes", "no")
d$big <- ifelse(d$head > 45, "big", "small") # has gaps
counted <- table(d$big, d$sex)
out$frequencies <- do.call(rbind, lapply(c("F", "M"), function(sex) t(sapply(counted[, sex], function(k)
  c(k, k / sum(counted[, sex]), binom.test(k, sum(counted[, sex]))$conf.int)))))
chi <- function(test) c(test$statistic, test$parameter, test$p.value)
g_test <- function(o, e, df) { g <- 2 * sum(ifelse(o > 0, o * log(o / e), 0)); c(g, df, pchisq(g, df, lower.tail = FALSE)) }
root <- function(f, range) uniroot(f, range, tol = 1e-13)$root
effect <- function(test, divisor) sqrt(c(test$statistic, sapply(c(0.975, 0.025), function(p) {
  excess <- function(ncp) pchisq(test$statistic, test$parameter, ncp) - p
  if (excess(0) < 0) 0 else root(excess, c(0, 79))
})) / divisor)
crossed <- function(x) {
  test <- suppressWarnings(chisq.test(x, correct = FALSE))
  list(chi_squared = chi(test), g = g_test(x, test$expected, test$parameter), fisher = fisher.test(x, workspace = 2e8)$p.value,
    v = effect(test, sum(x) * (min(dim(x)) - 1)), expected = unclass(test$expected), residuals = unclass(test$stdres),
    rows = unclass(prop.table(x, 1)), columns = unclass(prop.table(x, 2)), joint = unclass(addmargins(prop.table(x))))
}
out$site_by_big <- crossed(table(d$site, d$big))
x <- table(d$sex, d$big)
out$two_by_two <- crossed(x)
out$two_by_two$yates <- chi(chisq.test(x))
# fisher.test finds these roots to only four digits, so its equations are solved more tightly.
cells <- max(0, sum(x[, 1]) - sum(x[2, ])):min(sum(x[1, ]), sum(x[, 1]))
weights <- function(log_odds) prop.table(dhyper(cells, sum(x[1, ]), sum(x[2, ]), sum(x[, 1])) * exp(log_odds * (cells - x[1, 1])))
solved <- function(of, target) exp(root(function(l) sum(weights(l) * of) - target, c(-8, 8)))
out$two_by_two$conditional <- c(solved(cells, x[1, 1]), solved(cells >= x[1, 1], 0.025), solved(cells <= x[1, 1], 0.025))
out$two_by_two$fisher_odds <- with(fisher.test(x), c(estimate, conf.int))
by_glm <- function(link) {
  fit <- glm(unclass(x) ~ c(1, 0), binomial(link), control = list(epsilon = 1e-13, maxit = 200))
  fit <- update(fit, start = coef(fit))
  exp(c(coef(fit)[2], confint.default(fit)[2, ]))
}
out$two_by_two$sample <- by_glm("logit")
out$two_by_two$ratio <- by_glm("log")
share <- x[, 1] / rowSums(x)
wilson <- sapply(1:2, function(i) prop.test(x[i, 1], sum(x[i, ]), correct = FALSE)$conf.int - share[i])
out$two_by_two$difference <- share[1] - share[2] + c(0, -sqrt(wilson[1, 1]^2 + wilson[2, 2]^2), sqrt(wilson[2, 1]^2 + wilson[1, 2]^2))
out$many <- p.adjust(sapply(c("site", "old", "big"), function(v) chisq.test(d$sex, d[[v]], correct = FALSE)$p.value))
out$fisher <- lapply(list(c(2, 2, 3), c(2, 7, 5), c(3, 3, 9), c(3, 4, 5), c(4, 4, 2), c(5, 3, 2), c(4, 5, 1.5), c(2, 2, 4000)), function(size) {
  x <- matrix(rpois(size[1] * size[2], size[3]), size[1]) + diag(2, size[1], size[2])
  list(table = x, p = fisher.test(x, workspace = 2e8)$p.value)
})
far <- diag(25, 3) + 1
out$fisher <- c(out$fisher, list(list(table = far, p = fisher.test(far)$p.value)))
large <- matrix(rpois(36, 12), 6)
out$fisher_large <- list(table = large, p = fisher.test(large, simulate.p.value = TRUE, B = 1e6)$p.value)
pairs <- matrix(c(30, 4, 13, 21), 2)
out$mcnemar <- list(exact = binom.test(13, 17)$p.value, plain = chi(mcnemar.test(pairs, correct = FALSE)), corrected = chi(mcnemar.test(pairs)),
  odds = sapply(c(13 / 17, binom.test(13, 17)$conf.int), function(p) p / (1 - p)),
  bowker = chi(mcnemar.test(matrix(c(20, 3, 1, 9, 15, 2, 4, 7, 11), 3))))

ratio <- c(1, 1, 2)
test <- chisq.test(table(d$site), p = ratio, rescale.p = TRUE)
all <- subset(transform(expand.grid(a = 0:64, b = 0:64), c = 64 - a - b), c >= 0)
chances <- apply(all, 1, dmultinom, prob = ratio)
out$goodness <- list(chi_squared = chi(test), g = g_test(test$observed, test$expected, 2), residuals = as.vector(test$stdres),
  w = effect(test, 64), exact = sum(chances[chances <= dmultinom(table(d$site), prob = ratio) * (1 + 1e-7)]),
  binomial = binom.test(7, 9, 0.25)$p.value)

t_power <- function(...) power.t.test(..., strict = TRUE, tol = 1e-12)
out$power <- sapply(c("two.sample", "one.sample", "paired"), simplify = FALSE, function(type) c(
  t_power(n = 17, delta = 0.6, type = type)$power, t_power(n = 17, delta = 0.6, type = type, alternative = "one.sided", sig.level = 0.01)$power,
  t_power(power = 0.9, delta = 0.6, type = type)$n, t_power(n = 17, power = 0.9, type = type)$delta))
out$power_unequal <- pwr::pwr.t2n.test(20, 50, 0.5)$power
anova_power <- function(n, f) pwr::pwr.anova.test(4, n, f)$power
out$power_anova <- c(anova_power(12, 0.4), root(function(n) anova_power(n, 0.4) - 0.8, c(3, 99)))
# pwr approximates the power of a correlation, so Fisher's exact density of r is integrated instead.
r_power <- function(n, rho, sides) {
  density <- Vectorize(function(r) (n - 2) * (1 - rho^2)^((n - 1) / 2) * (1 - r^2)^((n - 4) / 2) / pi *
    integrate(function(w) (cosh(w) - rho * r)^(1 - n), 0, 40, rel.tol = 1e-12, abs.tol = 0)$value)
  t <- qt(1 - 0.05 / sides, n - 2)
  limit <- t / sqrt(n - 2 + t^2)
  integrate(density, limit, 1, rel.tol = 1e-11)$value + (sides == 2) * integrate(density, -1, -limit, rel.tol = 1e-11)$value
}
out$power_r <- c(r_power(6, 0.8, 2), r_power(40, 0.3, 2), r_power(40, 0.3, 1), r_power(83, 0.3, 2), r_power(84, 0.3, 2))

head <- na.omit(d$head)
out$qq <- list(x = sort(qqnorm(head, plot.it = FALSE)$x), few = sort(qqnorm(head[1:8], plot.it = FALSE)$x),
  line = c(cor(qnorm(ppoints(head)), sort(head)), coef(lm(quantile(head, c(0.25, 0.75)) ~ qnorm(c(0.25, 0.75))))),
  two = with(qqplot(d$femur[d$sex == "F"], d$femur[d$sex == "M"], plot.it = FALSE), cbind(x, y)))
out$ecdf <- cbind(knots(ecdf(d$age)), ecdf(d$age)(knots(ecdf(d$age))))
out$means <- t(sapply(split(d$head, d$site), function(x) with(t.test(x), c(estimate, conf.int))))
save_reference("describing", out)
