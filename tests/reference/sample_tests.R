source("common.R")
suppressMessages({ library(coin); library(emmeans) })
d <- skeletons()
skulls <- example("egyptian-skulls")
sides <- function(f) sapply(c("two.sided", "less", "greater"), f, simplify = FALSE)
out <- list()

# Means
t_row <- function(t) c(if (length(t$estimate) == 2) -diff(t$estimate) else t$estimate, t$conf.int, t$statistic, t$parameter, t$p.value)
cohen <- function(x, mu) {
  t <- t.test(x, mu = mu); df <- t$parameter
  limit <- function(p) uniroot(function(ncp) pt(t$statistic, df, ncp) - p, t$statistic + c(-3, 3), tol = 1e-13)$root
  c(t$statistic, limit(0.975), limit(0.025), t$statistic * gamma(df / 2) / gamma((df - 1) / 2) / sqrt(df / 2)) / sqrt(df + 1)
}
out$one <- sides(function(s) t_row(t.test(d$head, mu = 44, alternative = s)))
out$one_d <- cohen(d$head, 44)
out$one_holm <- p.adjust(sapply(split(d$head, d$site), function(x) t.test(x, mu = 44)$p.value))
out$paired <- sides(function(s) t_row(t.test(d$tibia, d$humerus, paired = TRUE, mu = 52, alternative = s)))
out$paired_d <- cohen(d$tibia - d$humerus, 52)
out$paired_second <- t_row(t.test(d$head, d$age, paired = TRUE, mu = 52))
f <- d[d$sex == "F", ]; m <- d[d$sex == "M", ]
out$summary <- list(given = c(nrow(f), mean(f$femur), sd(f$femur), nrow(m), mean(m$femur), sd(m$femur)),
  welch = t_row(t.test(femur ~ sex, d)), student = t_row(t.test(femur ~ sex, d, var.equal = TRUE)), one = t_row(t.test(f$femur, mu = 430)))
z_row <- function(e, se, mu) c(e, e + qnorm(c(0.025, 0.975)) * se, se, (e - mu) / se, 2 * pnorm(-abs(e - mu) / se))
out$z <- list(one = z_row(mean(d$femur), sd(d$femur) / 8, 440), known = z_row(mean(d$femur), 20 / 8, 440),
  two = z_row(mean(f$femur) - mean(m$femur), sqrt(var(f$femur) / nrow(f) + var(m$femur) / nrow(m)), 0),
  two_known = z_row(mean(f$femur) - mean(m$femur), sqrt(18^2 / nrow(f) + 25^2 / nrow(m)), -10))
out$interval <- list(t = t.test(d$head, conf.level = 0.9)$conf.int, normal = mean(d$head, na.rm = TRUE) + qnorm(c(0.05, 0.95)) * 3 / sqrt(61))
out$binomial <- sides(function(s) lapply(list(c(7, 40, 0.3), c(0, 12, 0.2), c(12, 12, 0.9), c(5, 10, 0.5), c(530, 1000, 0.5)), function(k)
  with(binom.test(k[1], k[2], k[3], s), c(k, conf.int, p.value))))
out$by_site <- t(sapply(split(d$sex, d$site), function(x) with(binom.test(sum(x == "F"), length(x)), c(estimate, conf.int, p.value))))

# Ranks. R's large-sample intervals come from a root search, which is tightened.
w_row <- function(...) with(suppressWarnings(wilcox.test(..., conf.int = TRUE, tol.root = 1e-12)), c(estimate, conf.int, statistic, p.value))
out$mann <- sides(function(s) list(untied = w_row(tibia ~ sex, d, alternative = s),
  tied = pvalue(wilcox_test(age ~ sex, d, distribution = "exact", alternative = s))[1],
  reversed = pvalue(wilcox_test(age ~ factor(sex, c("M", "F")), d, distribution = "exact", alternative = s))[1],
  large = w_row(d$femur - 85, d$tibia, alternative = s), large_tied = w_row(skulls[[2]], skulls[[3]], alternative = s)))
out$signed <- sides(function(s) list(untied = w_row(f$femur, mu = 425, alternative = s),
  tied = pvalue(wilcoxsign_test(maximum_breadth ~ basibregmatic_height, skulls[1:30, ], zero.method = "Wilcoxon", distribution = "exact", alternative = s))[1],
  large = w_row(d$tibia, d$humerus, paired = TRUE, mu = 52, alternative = s),
  large_tied = w_row(skulls[[2]], skulls[[3]], paired = TRUE, alternative = s)[4:5]))
out$sleep <- pvalue(wilcoxsign_test(I(round(10 * extra[1:10])) ~ I(round(10 * extra[11:20])), sleep, zero.method = "Wilcoxon", distribution = "exact"))[1]
out$sleep_t <- t_row(with(sleep, t.test(extra[2:10], extra[12:20], paired = TRUE)))
out$sleep_data <- sleep$extra
out$sign <- sides(function(s) binom.test(sum(d$age > 30), sum(d$age != 30), alternative = s)$p.value)
out$median <- c(median(d$age), sort(d$age)[c(qbinom(0.025, 64, 0.5), 65 - qbinom(0.025, 64, 0.5))])
ks_row <- function(...) with(suppressWarnings(ks.test(...)), c(statistic, p.value))
out$ks <- sides(function(s) list(untied = ks_row(tibia ~ sex, d, alternative = s), tied = ks_row(age ~ sex, d, alternative = s),
  forced = ks_row(skulls[[2]], skulls[[3]], alternative = s, exact = TRUE)))
D <- ks_row(skulls[[2]], skulls[[3]])[1]
out$ks_large <- c(D, 2 * sum((-1)^(0:99) * exp(-2 * (1:100)^2 * 75 * D^2)))  # ks.test stops this series at 1e-6

# Variances
f_row <- function(a) c(a[1, "F value"], a[1:2, "Df"], a[1, "Pr(>F)"])
out$f <- sides(function(s) with(var.test(tibia ~ sex, d, alternative = s), c(statistic, conf.int, parameter, p.value)))
out$levene <- list(median = f_row(car::leveneTest(head ~ site, d)), mean = f_row(car::leveneTest(head ~ site, d, center = mean)))
out$bartlett <- with(bartlett.test(head ~ site, d), c(statistic, parameter, p.value))
out$sd <- sd(f$femur) * sqrt(c(1, (nrow(f) - 1) / qchisq(c(0.975, 0.025), nrow(f) - 1)))

# Several samples
fit <- aov(tibia ~ site, d); a <- anova(fit)
out$anova <- unname(as.matrix(a[c(2, 1, 3:5)]))
ncp <- function(p) uniroot(function(l) pf(a[1, 4], 2, a[2, 1], l) - p, c(0, 200), tol = 1e-12)$root
limits <- c(if (a[1, 5] < 0.025) ncp(0.975) else 0, ncp(0.025))
out$eta <- c(a[1, 2] / sum(a[, 2]), limits / (limits + nobs(fit)), (a[1, 2] - 2 * a[2, 3]) / (sum(a[, 2]) + a[2, 3]))
out$welch <- with(oneway.test(tibia ~ site, d), c(statistic, parameter, p.value))
out$tukey <- unname(TukeyHSD(fit)$site)
s <- split(d$tibia[!is.na(d$tibia)], d$site[!is.na(d$tibia)])
out$howell <- t(combn(3, 2, function(k) with(t.test(s[[k[2]]], s[[k[1]]]), c(-diff(estimate) + c(0, -1, 1) * qtukey(0.95, 3, parameter) * stderr / sqrt(2),
  stderr, parameter, ptukey(sqrt(2) * abs(statistic), 3, parameter, lower.tail = FALSE)))))
out$checks <- c(with(shapiro.test(resid(fit)), c(statistic, p.value)), f_row(car::leveneTest(tibia ~ site, d))[c(1, 4)])
out$anova_columns <- f_row(anova(lm(values ~ ind, stack(d[c("head", "age")]))))
out$anova_holm <- p.adjust(sapply(d[c("femur", "tibia", "head")], function(y) anova(lm(y ~ d$site))[1, 5]))

out$kruskal <- with(kruskal.test(age ~ site, d), c(statistic, parameter, statistic / 63, p.value))
ties <- table(d$age); n <- table(d$site); r <- tapply(rank(d$age), d$site, mean)
z <- combn(3, 2, function(k) diff(r[k]) / sqrt((64 * 65 / 12 - sum(ties^3 - ties) / (12 * 63)) * sum(1 / n[k])))
out$dunn <- unname(cbind(z, 2 * pnorm(-abs(z)), p.adjust(2 * pnorm(-abs(z)))))
y <- c(3, 5, 5, 9, 5, 8, 8, 12, 11, 12); g <- rep(1:3, c(4, 3, 3))
every <- unlist(combn(10, 4, simplify = FALSE, function(i) combn(setdiff(1:10, i), 3, function(j)
  kruskal.test(list(y[i], y[j], y[-c(i, j)]))$statistic)))
out$kruskal_exact <- list(y = y, g = g, p = c(mean(every >= kruskal.test(y, g)$statistic - 1e-9), kruskal.test(y, g)$p.value))

ss <- function(a, rows) unname(as.matrix(as.data.frame(a)[rows, c("Sum Sq", "Df", "F value", "Pr(>F)")]))
sums <- lm(head ~ site * sex, d, contrasts = list(sex = contr.sum, site = contr.sum))
adjusted <- function(fit, by) {
  e <- suppressMessages(emmeans(fit, by)); p <- summary(contrast(e, "pairwise"), infer = TRUE)
  list(means = unname(as.matrix(summary(e)[c(2, 3, 5, 6)])), pairs = unname(cbind(-p$estimate, -p$upper.CL, -p$lower.CL, p$SE, p$df, p$p.value)))
}
hole <- d[!(d$site == "Cres" & d$sex == "M"), ]
out$two_way <- list(`1` = ss(anova(sums), 1:4), `2` = ss(car::Anova(sums), 1:4), `3` = ss(car::Anova(sums, type = 3), 2:5),
  additive = ss(car::Anova(lm(head ~ site + sex, d)), 1:3), site = adjusted(sums, "site"), sex = adjusted(sums, "sex"),
  cell_pairs = unname(TukeyHSD(aov(head ~ interaction(sex, site), d))[[1]]),
  cells = c(tapply(d$head, d[c("sex", "site")], mean, na.rm = TRUE)), levene = f_row(car::leveneTest(head ~ site * sex, d))[c(1, 4)],
  hole = ss(suppressMessages(car::Anova(lm(head ~ site * sex, hole))), 1:4), hole_site = adjusted(lm(head ~ site * sex, hole), "site")$means)

partial_sizes <- function(fit) with(list(a = car::Anova(fit), df = fit$df.residual), t(sapply(seq_len(nrow(a) - 1), function(i) {
  ncp <- function(p) if (1 - a[i, 4] < p) 0 else uniroot(function(l) pf(a[i, 3], a[i, 2], df, l) - p, c(0, 600), tol = 1e-12)$root
  limits <- c(ncp(0.975), ncp(0.025)); error <- deviance(fit) / df
  c(a[i, 1] / (a[i, 1] + deviance(fit)), limits / (limits + a[i, 2] + df + 1), (a[i, 1] - a[i, 2] * error) / (a[i, 1] + (nobs(fit) - a[i, 2]) * error))
})))
out$partial_sizes <- list(two_way = partial_sizes(sums), ancova = partial_sizes(lm(tibia ~ femur + site, d)))
parallel <- lm(tibia ~ femur + site, d); own <- lm(tibia ~ 0 + site + site:femur, d)
out$ancova <- list(table = ss(car::Anova(parallel), 1:3), adjusted = adjusted(parallel, "site"),
  slopes = with(anova(parallel, own), c(F[2], Df[2], Res.Df[2], `Pr(>F)`[2])),
  lines = unname(rbind(cbind(coef(own)[1:3], coef(summary(own))[4:6, 1:2], confint(own)[4:6, ]), c(NA, coef(summary(parallel))[2, 1:2], confint(parallel)[2, ]))))

wide <- na.omit(with(d, cbind(a = femur - 438, b = tibia - 362, c = humerus - 313, e = 4 * head - 172)))
long <- data.frame(y = c(wide), treatment = gl(4, nrow(wide)), block = gl(nrow(wide), 1, length(wide)))
blocks <- aov(y ~ treatment + block, long); within <- data.frame(treatment = gl(4, 1))
corrected <- summary(car::Anova(lm(wide ~ 1), idata = within, idesign = ~treatment, type = 3))$pval.adjustments
lower <- function(test) test$p.value[lower.tri(test$p.value, TRUE)]
out$blocks <- list(table = ss(anova(blocks), 1:3), corrected = c(corrected), tukey = unname(TukeyHSD(blocks, "treatment")$treatment),
  mauchly = with(mauchly.test(lm(wide ~ 1), X = ~1), c(statistic, p.value)),
  mauchly_of_three = with(mauchly.test(lm(wide[, 1:3] ~ 1), X = ~1), c(statistic, p.value)),
  t = lower(pairwise.t.test(long$y, long$treatment, paired = TRUE)),
  wilcoxon = lower(pairwise.wilcox.test(round(1000 * long$y), long$treatment, paired = TRUE, exact = FALSE)),
  friedman = with(friedman.test(wide), c(statistic, parameter, statistic / (3 * nrow(wide)), p.value)))
small <- rbind(c(1, 2, 2), c(3, 5, 6), c(2, 1, 4), c(4, 4, 7), c(1, 3, 5))
orders <- rbind(1:3, c(1, 3, 2), c(2, 1, 3), c(2, 3, 1), c(3, 1, 2), 3:1)
every <- apply(expand.grid(rep(list(1:6), 4)), 1, function(k) friedman.test(rbind(small[1, ], t(sapply(1:4, function(i) small[i + 1, orders[k[i], ]]))))$statistic)
out$friedman_exact <- list(y = small, p = c(mean(every >= friedman.test(small)$statistic - 1e-9), friedman.test(small)$p.value))

# Permutations, all of them, on whole numbers so that ties are exact.
x <- d$age[1:8]; y <- d$age[9:14]
shares <- function(null, observed) list(two.sided = mean(abs(null) >= abs(observed) - 1e-9), less = mean(null <= observed + 1e-9), greater = mean(null >= observed - 1e-9))
statistics <- list(mean = function(a, b) mean(a) - mean(b), median = function(a, b) median(a) - median(b), variance = function(a, b) log(var(a) / var(b)))
dealt <- function(f, x, y) shares(combn(14, 8, function(i) f(c(x, y)[i], c(x, y)[-i])), f(x, y))
out$permutation <- lapply(statistics, dealt, x, y)
out$permutation_centred <- dealt(statistics$variance, x - median(x), y - median(y))
y <- d$age[9:16]; statistics$median <- function(a, b) median(a - b)
out$permutation_paired <- lapply(statistics, function(f) shares(apply(expand.grid(rep(list(c(FALSE, TRUE)), 8)), 1, function(s) f(ifelse(s, y, x), ifelse(s, x, y))), f(x, y)))
out$permutation_large <- pvalue(oneway_test(age ~ site, droplevels(d[d$site != "Brod", ]), distribution = "exact"))[1]

# The bootstrap: the intervals from R's own resamples, and long runs to compare ours with.
set.seed(1)
left_out <- sapply(1:64, function(i) sd(d$age[-i])); influence <- 63 * (mean(left_out) - left_out)
b <- boot::boot(d$age, function(x, i) round(sd(x[i]), 5), 399)
out$boot <- list(values = c(b$t), observed = b$t0, left_out = left_out,
  intervals = with(boot::boot.ci(b, 0.9, c("bca", "perc"), L = influence), c(bca[4:5], percent[4:5])),
  jackknife = c(63 * (mean(left_out) - sd(d$age)), sqrt(63 / 64 * sum((left_out - mean(left_out))^2))))
long_run <- function(f, strata = rep(1, 64)) {
  b <- boot::boot(d, function(d, i) f(d[i, c("sex", "age")]), 1e5, strata = strata)
  with(boot::boot.ci(b, type = c("bca", "perc"), L = boot::empinf(b, type = "jack")), c(b$t0, bca[4:5], percent[4:5], sd(b$t)))
}
out$boot_sd <- long_run(function(d) sd(d$age))
out$boot_difference <- long_run(function(d) mean(d$age[d$sex == "F"]) - mean(d$age[d$sex == "M"]), d$sex)
welch <- function(a, b) (mean(a) - mean(b)) / sqrt(var(a) / length(a) + var(b) / length(b))
null <- replicate(1e5, welch(sample(f$age - mean(f$age), replace = TRUE), sample(m$age - mean(m$age), replace = TRUE)))
out$boot_test <- c(welch(f$age - 5, m$age), mean(abs(null) >= abs(welch(f$age - 5, m$age))))
out$boot_statistics <- with(d, list(mean = mean(age), median = median(age), sd = sd(age), variance = var(age), cv = sd(age) / mean(age), skewness = e1071::skewness(age, type = 2)))

# The digits that R gets right on NIST's sets, which are not part of the repository.
nist <- function(name) readLines(file.path("..", "..", "..", "shared", "nist", paste0(name, ".dat")))
digits <- function(ours, certified) pmin(15, -log10(abs(ours / certified - 1)))
last <- function(lines, start, k = 1) as.numeric(tail(strsplit(trimws(grep(start, lines[41:50], value = TRUE)[1]), " +")[[1]], k))
out$nist_summary <- sapply(c("PiDigits", "Lottery", "Lew", "Mavro", "Michelso", paste0("NumAcc", 1:4)), simplify = FALSE, function(name) {
  lines <- nist(name); y <- scan(text = lines[-seq_len(max(grep("[a-zA-Z]|---", lines)))], quiet = TRUE)
  certified <- as.numeric(sub(".*: *([-0-9.E+]+).*", "\\1", grep("(ybar| s):", lines[1:60], value = TRUE)))
  digits(c(mean(y), sd(y)), certified)
})
out$nist_anova <- sapply(c("SiRstv", "AtmWtAg", paste0("SmLs0", 1:9)), simplify = FALSE, function(name) {
  lines <- nist(name); a <- suppressWarnings(anova(lm(V2 ~ factor(V1), read.table(text = lines[-(1:60)]))))
  digits(c(a[1, 2:4], a[2, 2:3], recursive = TRUE), c(last(lines, "^Between", 3), last(lines, "^Within", 2)))
})
save_reference("sample_tests", out)
