source("common.R")
suppressMessages(library(vegan))
bones <- c("femur", "tibia", "humerus", "head")
d <- na.omit(skeletons())
x <- as.matrix(d[bones])
n <- nrow(x)
out <- list()

fit <- prcomp(x[d$site != "Cres", ], scale. = TRUE)
out$pca <- list(stick = unname(bstick(4)), sd = fit$sdev,
                scores = unname(rbind(fit$x, predict(fit, x[d$site == "Cres", ]))),
                correlations = unname(cor(x[d$site != "Cres", ], fit$x)))
set.seed(1)
out$pca_bootstrap <- sapply(c("covariance", "correlation"), simplify = FALSE, function(kind) {
  whole <- prcomp(x, scale. = kind == "correlation")$rotation[, 1]
  whole <- whole * sign(sum(whole))
  b <- boot::boot(x, function(y, i) with(prcomp(y[i, ], scale. = kind == "correlation"),
    c(sdev^2 / sum(sdev^2), rotation[, 1] * sign(sum(rotation[, 1] * whole)))), 9999)
  t(sapply(1:8, function(j) boot::boot.ci(b, type = "perc", index = j)$percent[4:5]))
})

# A PCA of the fitted values of a one-way model weights the group means by size.
between <- function(y, g, scale) {
  centre <- colMeans(y)
  spread <- if (scale) apply(y, 2, sd) else rep(1, ncol(y))
  z <- scale(y, centre, spread)
  fit <- prcomp(fitted(lm(z ~ g)), rank. = 2)
  list(eigenvalues = fit$sdev[1:2]^2, axes = fit$rotation, scores = z %*% fit$rotation, centre = centre,
       spread = spread, means = rowsum(z, g) / c(table(g)))
}
out$between <- sapply(c("covariance", "correlation"), simplify = FALSE, function(kind) {
  whole <- between(x, d$site, kind == "correlation")
  left_out <- t(sapply(1:n, function(i) with(between(x[-i, ], d$site[-i], kind == "correlation"), {
    z <- (x[i, ] - centre) / spread
    turn <- with(svd(crossprod(axes, whole$axes)), u %*% t(v))
    c(z %*% axes %*% turn, which.min(colSums((t(means) - z)^2)))
  })))
  list(eigenvalues = whole$eigenvalues, scores = unname(whole$scores), validated = unname(left_out[, 1:2]),
       confusion = unname(unclass(table(d$site, left_out[, 3]))))
})

manhattan <- dist(x, "manhattan")
coordinates <- function(fit) list(eigenvalues = fit$eig[1:5], scores = unname(fit$points[, 1:2]))
plain <- cmdscale(manhattan, eig = TRUE)
out$pcoa <- list(
  none = coordinates(plain), root = coordinates(cmdscale(sqrt(manhattan), eig = TRUE)),
  cailliez = coordinates(cmdscale(manhattan, eig = TRUE, add = TRUE)),
  lingoes = with(ape::pcoa(manhattan, "lingoes"), list(eigenvalues = values$Corr_eig[1:5], scores = unname(vectors.cor[, 1:2]))),
  euclidean = with(cmdscale(dist(x), eig = TRUE), list(eigenvalues = eig[1:4], scores = unname(points))),
  both = plain$GOF[2], negative = -sum(plain$eig[plain$eig < 0]) / sum(plain$eig[plain$eig > 0]))

skulls <- example("egyptian-skulls")[1:40, -1]  # whole millimetres: many ties
out$nmds <- lapply(list(bones = vegdist(x), tied = dist(skulls, "manhattan")), function(distances) {
  fit <- metaMDS(distances, try = 50, trymax = 50, trace = 0, maxit = 5000, sratmax = 1 - 1e-12, sfgrmin = 1e-12)
  list(stress = fit$stress, points = unname(fit$points[, ]))
})

counts <- as.matrix(example("hair-and-eyes")[-(1:2)], rownames.force = TRUE)
ca <- MASS::corresp(counts, nf = 3)
other <- cca(counts)
out$correspondence <- list(
  correlations = ca$cor, rows = unname(ca$rscore), columns = unname(ca$cscore),
  chi = with(suppressWarnings(chisq.test(counts)), unname(c(statistic, parameter, p.value))),
  quality = with(list(s = scores(other, 1:3, "species", scaling = "species")), unname(rowSums(s[, 1:2]^2) / rowSums(s^2))),
  inertia = unname(inertcomp(other, "species")[, "CA"] / other$tot.chi))

out$pls <- sapply(c("covariance", "correlation"), simplify = FALSE, function(kind) {
  a <- scale(x[, 1:3], scale = kind == "correlation")
  b <- scale(cbind(x[, 4], d$age), scale = kind == "correlation")
  with(svd(cov(a, b)), list(singular = d, x = u, y = v, r = diag(cor(a %*% u, b %*% v)),
                            rv = sum(cov(a, b)^2) / sqrt(sum(cov(a)^2) * sum(cov(b)^2))))
})
first_r <- function(order) { a <- x[1:6, 1:2]; b <- x[order, 3:4]; with(svd(cov(a, b)), c(cor(a %*% u[, 1], b %*% v[, 1]), d[1])) }
every <- cbind(first_r(1:6), apply(permute::allPerms(6), 1, first_r))
out$pls_exact <- rowMeans(every >= every[, 1] - 1e-10)
save_reference("ordination", out)
