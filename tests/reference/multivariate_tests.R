source("common.R")
suppressMessages(library(vegan))
bones <- c("femur", "tibia", "humerus", "head")
d <- na.omit(skeletons())
x <- as.matrix(d[bones])
n <- nrow(x)
out <- list()

# Hotelling's T² is the Hotelling-Lawley trace times the residual df.
t2 <- function(fit, row) with(anova(fit, test = "Hotelling-Lawley")[row, ],
  c(`Hotelling-Lawley` * fit$df.residual, `approx F`, `num Df`, `den Df`, `Pr(>F)`))
means <- c(440, 365, 310, 45)
out$hotelling <- list(two = t2(lm(x ~ d$sex), 2), one = t2(lm(sweep(x, 2, means) ~ 1), 1),
                      paired = t2(lm(x[, 1:2] - x[, 3:4] ~ 1), 1))
pooled <- function(y, g) crossprod(resid(lm(y ~ g))) / (nrow(y) - nlevels(g))
centroids <- function(y, g) rowsum(y, g) / c(table(g))
limit <- function(t, share) uniroot(function(ncp) pf(t[2], t[3], t[4], ncp) - share, c(0, 500), tol = 1e-13)$root
m <- centroids(x, d$sex)
out$hotelling$d <- sqrt(c(mahalanobis(m[1, ], m[2, ], pooled(x, d$sex)),
                          c(limit(out$hotelling$two, 0.975), limit(out$hotelling$two, 0.025)) * sum(1 / table(d$sex))))
out$hotelling$variables <- unname(t(apply(x, 2, function(v)
  with(t.test(v ~ d$sex, var.equal = TRUE, conf.level = 1 - 0.05 / 4), c(-diff(estimate), conf.int, statistic, p.value)))))

# Exact permutation tests on the first rows, by trying every arrangement.
few <- droplevels(d[1:11, ])
y <- as.matrix(few[bones])
splits <- combn(11, sum(few$sex == "F"), function(i) factor(1:11 %in% i), simplify = FALSE)
exact <- function(statistic) mean(sapply(splits, statistic) >= statistic(few$sex) - 1e-10)
signs <- as.matrix(expand.grid(rep(list(c(1, -1)), 11)))
flipped <- apply(signs, 1, function(s) { z <- s * sweep(y, 2, means); mahalanobis(colMeans(z), 0, cov(z)) })
out$exact <- list(
  rows = rownames(few),
  hotelling = exact(function(g) t2(lm(y ~ g), 2)[1]), one = mean(flipped >= flipped[1] - 1e-10),
  permanova = exact(function(g) adonis2(dist(y, "manhattan") ~ g, permutations = 0)$F[1]),
  anosim = exact(function(g) anosim(dist(y), g, permutations = 0)$statistic),
  box = exact(function(g) rstatix::box_m(resid(lm(y[, 1:2] ~ few$sex)), g)$statistic))
six <- lapply(list(1:2, 3, 4), function(j) dist(y[1:6, j]))
out$exact$mantel <- c(suppressMessages(mantel(six[[1]], six[[2]], permutations = 719))$signif,
                      suppressMessages(mantel.partial(six[[1]], six[[2]], six[[3]], permutations = 719))$signif)

tests <- c("Pillai", "Wilks", "Hotelling-Lawley", "Roy")
fit <- lm(x ~ age + sex * site, d, contrasts = list(sex = contr.sum, site = contr.sum))
by_term <- function(rows) unname(do.call(rbind, rows)[order(rep(1:4, 4)), ])
from_car <- function(type) by_term(lapply(tests, function(test) {
  a <- car::Manova(fit, type = type)
  t(sapply(setdiff(a$terms, "(Intercept)"), function(term) {
    roots <- Re(eigen(solve(a$SSPE, a$SSP[[term]]))$values)
    s <- getFromNamespace(c(Pillai = "Pillai", Wilks = "Wilks", `Hotelling-Lawley` = "HL", Roy = "Roy")[[test]], "stats")(
      roots, a$df[[term]], a$error.df)
    c(s, pf(s[2], s[3], s[4], lower.tail = FALSE))
  }))
}))
out$manova <- list(`1` = by_term(lapply(tests, function(test) as.matrix(anova(fit, test = test)[2:5, -1]))),
                   `2` = from_car(2), `3` = from_car(3))
# Adjusted means of the sites differ by the treatment contrasts of an additive model.
additive <- lm(x ~ age + sex + site, d)
out$manova_pairs <- unname(t(sapply(c("siteBrod", "siteCres", "siteBrod = siteCres"), function(h) {
  test <- car::linearHypothesis(additive, h)
  difference <- car::makeHypothesis(rownames(coef(additive)), h)[1:5] %*% coef(additive)
  c(sqrt(mahalanobis(difference, 0, test$SSPE / test$df.residual)), sum(diag(solve(test$SSPE, test$SSPH))) * test$df.residual)
})))

box <- rstatix::box_m(x, d$site)
out$box <- list(chi = c(box$statistic, box$parameter, box$p.value),
                logs = sapply(split(d[bones], d$site), function(g) log(det(cov(g)))))
# With one variable M is Bartlett's statistic before its correction.
out$box$bartlett <- bartlett.test(femur ~ site, d)$statistic * (1 + (sum(1 / (table(d$site) - 1)) - 1 / (n - 3)) / 6)

# psych divides the covariance by n - 1 where Mardia divides by n.
moments <- function(y) with(psych::mardia(y, plot = FALSE), {
  k <- n.obs / (n.obs - 1)
  c(b1p * k^3, b2p * k^2, small.skew * k^3, skew * k^3)
})
out$mardia <- list(all = moments(x[, 1:3]), few = moments(cbind(x, d$age)[d$sex == "M", ]))

# The exact test of an outlier is that of a column that marks only it.
marked <- function(i) anova(lm(x ~ d$site + I(1:n == i)))[3, "Pr(>F)"]
out$mahalanobis <- list(plain = mahalanobis(x, colMeans(x), cov(x)),
                        pooled = mahalanobis(resid(lm(x ~ d$site)), 0, pooled(x, d$site)), p = sapply(1:n, marked))
out$mahalanobis <- lapply(out$mahalanobis, unname)

bray <- vegdist(x)
table_of <- function(a) unname(as.matrix(a[, 1:4]))
out$permanova <- list(
  terms = table_of(adonis2(bray ~ age + sex * site, d, by = "terms", permutations = 0)),
  margin = table_of(adonis2(dist(scale(x)) ~ age + sex + site, d, by = "margin", permutations = 2)),
  pairs = unname(t(combn(levels(d$site), 2, function(pair) {
    kept <- d$site %in% pair
    unlist(adonis2(vegdist(x[kept, ]) ~ site, d[kept, ], permutations = 0)[1, 3:4])
  }))))
set.seed(1)
out$permanova$p <- adonis2(bray ~ site, d, permutations = 19999)$`Pr(>F)`[1]
out$permanova$strata_p <- adonis2(bray ~ site, d, strata = d$sex, permutations = 19999)$`Pr(>F)`[1]
share <- function(rows) adonis2(vegdist(x[rows, ]) ~ sex + site, d[rows, ], by = "margin", permutations = 2)$R2[1]
jackknife <- function(statistic) {
  each <- sapply(1:n, function(i) statistic(-i))
  list(all = statistic(1:n), corrected = n * statistic(1:n) - (n - 1) * mean(each),
       margin = qt(0.975, n - 1) * (n - 1) * sd(each) / sqrt(n))
}
root <- jackknife(function(rows) sqrt(share(rows)))
out$permanova$share <- with(jackknife(share), corrected + c(0, -margin, (root$all + root$margin)^2 - all))
spread <- betadisper(bray, d$site, type = "centroid", bias.adjust = TRUE)
out$dispersion <- list(f = anova(spread)$F[1], means = unname(c(tapply(spread$distances, d$site, mean))),
                       p = permutest(spread, permutations = 19999)$tab$`Pr(>F)`[1])

skulls <- example("egyptian-skulls")
a <- anosim(bray, d$site, permutations = 19999)
out$anosim <- list(r = a$statistic, p = a$signif, tied = anosim(dist(skulls[-1]), skulls$epoch, permutations = 0)$statistic,
  pairs = c(combn(levels(d$site), 2, function(pair)
    anosim(vegdist(x[d$site %in% pair, ]), droplevels(d$site[d$site %in% pair]), permutations = 0)$statistic)))
many <- factor(seq_len(nrow(skulls)) %% 12)
out$many_groups <- c(anosim(dist(skulls[-1]), many, permutations = 0)$statistic,
                     adonis2(dist(skulls[-1], "manhattan") ~ many, permutations = 0)$F[1])

three <- function(rows) list(dist(x[rows, 1:2]), dist(x[rows, 3:4], "manhattan"), dist(d$age[rows]))
r <- function(rows, method = "pearson") with(list(m = three(rows)), mantel(m[[1]], m[[2]], method, 0)$statistic)
partial <- function(rows) with(list(m = three(rows)), mantel.partial(m[[1]], m[[2]], m[[3]], permutations = 0)$statistic)
out$mantel <- list(plain = with(jackknife(r), all + c(0, -margin, margin)),
                   partial = with(jackknife(partial), all + c(0, -margin, margin)),
                   spearman = mantel(dist(skulls[2:3]), dist(skulls[4:5]), "spearman", 0)$statistic,
                   p = mantel(dist(x), dist(d$age), permutations = 19999)$signif)

first <- function(m) c(as.dist(as.matrix(m)[1:6, 1:6]))
out$distances <- lapply(list(
  euclidean = dist(x), manhattan = dist(x, "manhattan"), mahalanobis = vegdist(x, "mahalanobis"),
  correlation = 1 - cor(t(x)), cosine = 1 - tcrossprod(x / sqrt(rowSums(x^2))), gower = cluster::daisy(x, "gower"),
  `bray-curtis` = bray), first)
out$jaccard <- first(vegdist(1 * cbind(sweep(x, 2, colMeans(x)) > 0, TRUE), "jaccard"))
m <- centroids(x, d$site)
out$group_distances <- list(averages = unname(unclass(meandist(dist(x), d$site))[, ]), means = c(dist(m)),
                            mahalanobis = c(dist(m %*% solve(chol(pooled(x, d$site))))))
save_reference("multivariate_tests", out)
