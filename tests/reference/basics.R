source("common.R")
d <- skeletons()
bones <- c("femur", "tibia", "humerus", "head")
complete <- na.omit(d[c("sex", "site", bones)])
skulls <- example("egyptian-skulls")
out <- list()

out$summary <- lapply(split(d$head, d$sex), function(all) {
  x <- all[!is.na(all)]
  c(length(x), sum(is.na(all)), mean(x), t.test(x, conf.level = 0.9)$conf.int, sd(x) / sqrt(length(x)), sd(x), var(x),
    sd(x) / mean(x), quantile(x), diff(range(x)), quantile(x, c(0.025, 0.9)),
    e1071::skewness(x, type = 2), e1071::kurtosis(x, type = 2))
})

row <- function(t) c(-diff(t$estimate), t$conf.int, t$statistic, t$parameter, t$p.value)
out$t_test <- sapply(c("two.sided", "less", "greater"), simplify = FALSE, function(side) list(
  welch = row(t.test(tibia ~ sex, d, alternative = side)),
  student = row(t.test(tibia ~ sex, d, alternative = side, var.equal = TRUE))))
out$t_columns <- row(t.test(d$tibia, d$humerus, conf.level = 0.99))
out$t_levels <- row(t.test(d$femur[d$site == "Cres"], d$femur[d$site == "Alba"]))
out$t_holm <- p.adjust(sapply(c(bones, "age"), function(v) t.test(d[[v]] ~ d$sex)$p.value))
student <- t.test(tibia ~ sex, d, var.equal = TRUE)
per_sd <- sqrt(sum(1 / table(d$sex[!is.na(d$tibia)])))
limit <- function(p) uniroot(function(ncp) pt(student$statistic, student$parameter, ncp) - p, student$statistic + c(-3, 3), tol = 1e-13)$root
df <- student$parameter
out$cohen <- per_sd * c(student$statistic, limit(0.975), limit(0.025),
  student$statistic * gamma(df / 2) / gamma((df - 1) / 2) / sqrt(df / 2))

pca <- function(x, scale) with(prcomp(x, scale. = scale), list(sd = sdev, loadings = unname(rotation), scores = unname(x)))
out$pca <- list(covariance = pca(complete[bones], FALSE), correlation = pca(complete[bones], TRUE))

out$lda <- sapply(c("sex", "site"), simplify = FALSE, function(name) {
  g <- complete[[name]]
  k <- nlevels(g)
  fit <- MASS::lda(complete[bones], g)  # proportional priors weight the axes by group size
  cv <- MASS::lda(complete[bones], g, prior = rep(1 / k, k), CV = TRUE)
  list(eigenvalues = I(fit$svd^2 * (k - 1) / (length(g) - k)), coefficients = unname(fit$scaling),
       scores = unname(predict(fit)$x), posteriors = unname(cv$posterior),
       confusion = unname(unclass(table(g, cv$class))), interval = binom.test(sum(cv$class == g), length(g))$conf.int,
       resubstitution = mean(predict(fit, prior = rep(1 / k, k))$class == g))
})
known <- complete[-(1:4), ]
out$lda_unknown <- unname(predict(MASS::lda(known[bones], known$site, prior = rep(1 / 3, 3)), complete[1:4, bones])$posterior)

tree <- function(distances, linkage) {
  method <- c(ward = "ward.D2", single = "single", complete = "complete", average = "average", centroid = "centroid")
  h <- hclust(if (linkage == "centroid") distances^2 else distances, method[[linkage]])
  if (linkage == "centroid") h$height <- sqrt(h$height)
  list(heights = h$height, cophenetic = cor(distances, cophenetic(h)))
}
linkages <- c("average", "ward", "complete", "single", "centroid")
x <- as.matrix(complete[bones])
out$linkage <- sapply(linkages, simplify = FALSE, function(l) tree(dist(scale(x)), l))
out$tied <- sapply(linkages, simplify = FALSE, function(l) tree(dist(skulls[-1]), l))
out$metric <- lapply(list(
  manhattan = dist(x, "manhattan"), mahalanobis = vegan::vegdist(x, "mahalanobis"), correlation = as.dist(1 - cor(t(x))),
  cosine = as.dist(1 - tcrossprod(x / sqrt(rowSums(x^2)))), gower = vegan::vegdist(x, "gower"),
  `bray-curtis` = vegan::vegdist(x, "bray")), tree, "average")
out$jaccard <- tree(dist(1 * cbind(sweep(x, 2, colMeans(x)) > 0, TRUE), "binary"), "single")

fit <- lm(Girth ~ Height, trees)
s <- summary(fit)
at <- data.frame(Height = range(trees$Height))
out$regression <- list(
  coefficients = unname(cbind(s$coefficients[, 1:2], confint(fit), s$coefficients[, 3:4])),
  fit = c(s$r.squared, s$adj.r.squared, s$sigma, s$fstatistic, anova(fit)[1, 5]), residuals = quantile(resid(fit)),
  confidence = unname(predict(fit, at, interval = "confidence")), prediction = unname(predict(fit, at, interval = "prediction")))

out$histogram <- lapply(c(d[c(bones, "age")], skulls[-1], trees), function(v) hist(v, plot = FALSE)[c("breaks", "counts")])
q <- quantile(d$age, c(0.25, 0.5, 0.75), names = FALSE)
inside <- abs(d$age - mean(q[-2])) <= 2 * IQR(d$age)
out$box <- list(stats = c(min(d$age[inside]), q, max(d$age[inside]), q[2] + c(-1.58, 1.58) * IQR(d$age) / 8),
                outliers = I(rownames(d)[!inside]))
# density() bins the data first, so the heights are the exact sums on its grid, with its bandwidth.
out$density <- lapply(split(d$femur, d$sex), function(v) with(density(v), {
  grid <- x[seq(1, 512, 50)]
  list(bandwidth = bw, x = grid, y = sapply(grid, function(at) mean(dnorm(at, v, bw))))
}))
out$kde2d <- with(MASS::kde2d(d$femur, d$humerus, n = 5), list(x = x, y = y, z = t(z)))
out$scatter <- lapply(split(d[c("femur", "humerus")], d$sex), function(p) {
  hull <- as.matrix(p[chull(p), ])
  outline <- car::dataEllipse(p[[1]], p[[2]], levels = 0.95, draw = FALSE)
  radius2 <- mean(mahalanobis(outline, colMeans(p), cov(p)))
  list(row = c(nrow(p), colMeans(p), cor(p)[1, 2], abs(sum(hull[, 1] * (c(hull[-1, 2], hull[1, 2]) - c(tail(hull[, 2], 1), head(hull[, 2], -1))))) / 2,
               pi * radius2 * sqrt(det(cov(p)))), radius2 = radius2)
})

formula <- femur ~ age + sex * site
sums <- lm(formula, d, contrasts = list(sex = contr.sum, site = contr.sum))
out$design <- list(`1` = anova(sums)[1:4, 2], `2` = car::Anova(sums)[1:4, 1], `3` = car::Anova(sums, type = 3)[2:5, 1],
                   columns = unname(model.matrix(formula, d)[1:8, -1]), nested = unname(model.matrix(~ sex + sex:age, d)[1:8, -1]))
save_reference("basics", out)
