source("common.R")
suppressMessages(library(mclust))
bones <- c("femur", "tibia", "humerus", "head")
d <- na.omit(skeletons())
x <- scale(as.matrix(d[bones]))
set.seed(1)
out <- list()

grow <- function(distances, linkage) switch(linkage,
  divisive = as.hclust(cluster::diana(distances)), ward = hclust(distances, "ward.D2"),
  centroid = hclust(distances^2, "centroid"), hclust(distances, linkage))
widths <- function(labels, distances) cluster::silhouette(labels, distances)[, "sil_width"]
cuts <- function(linkage, distances) {
  tree <- grow(distances, linkage)
  labels <- unname(cutree(tree, 13))
  list(labels = labels, widths = widths(labels, distances), rand = adjustedRandIndex(labels, d$site),
       explained = sapply(2:10, function(k) vegan::adonis2(distances ~ factor(cutree(tree, k)), permutations = 0)$R2[1]),
       silhouettes = sapply(2:10, function(k) mean(widths(cutree(tree, k), distances))))
}
out$cuts <- sapply(c("average", "ward", "complete", "single", "centroid", "divisive"), cuts, dist(x), simplify = FALSE)
out$manhattan <- cuts("average", dist(x, "manhattan"))
tree <- grow(dist(x), "divisive")
out$divisive <- list(heights = tree$height, cophenetic = cor(dist(x), cophenetic(tree)))

few <- x[1:12, ]
paths <- function(tree) c(as.dist(cophenetic(tree)[rownames(few), rownames(few)]))
out$newick <- paths(ape::as.phylo(hclust(dist(few), "average")))
joined <- ape::nj(dist(x))
out$nj <- list(lengths = sort(joined$edge.length), paths = paths(joined), longest = max(cophenetic(joined)),
               correlation = cor(dist(x), as.dist(cophenetic(joined)[rownames(x), rownames(x)])))

# The bootstrap without chance: all 256 ways to draw four of the four variables.
draws <- as.matrix(expand.grid(1:4, 1:4, 1:4, 1:4))
support <- function(make, rooted) {
  tree <- make(dist(few))
  others <- apply(draws, 1, function(drawn) ape::di2multi(make(dist(few[, drawn])), 1e-10), simplify = FALSE)
  sides <- function(t) sapply(ape::prop.part(t)[-1], function(tips) {
    inside <- rownames(few) %in% t$tip.label[tips]
    paste(rownames(few)[if (!rooted && inside[1]) !inside else inside], collapse = " ")
  })
  found <- unlist(lapply(others, function(t) unique(sides(t))))
  sapply(sides(tree), function(side) sum(found == side) / nrow(draws), simplify = FALSE)
}
out$support <- list(cluster = support(function(m) ape::as.phylo(hclust(m, "average")), TRUE),
                    `neighbour-joining` = support(ape::nj, FALSE))

best <- function(x, k) kmeans(x, k, iter.max = 100, nstart = 2000)
four <- best(x, 4)
out$kmeans <- list(explained = sapply(2:10, function(k) with(best(x, k), betweenss / totss)), labels = unname(four$cluster),
                   centres = unname(as.matrix(aggregate(d[bones], list(four$cluster), mean)[-1])), widths = widths(four$cluster, dist(x)))

# Mixtures of the apes' skulls, by EM to convergence from the true groups.
apes <- example("ape-skulls")
size <- apply(apes[-(1:3)], 1, function(row) sqrt(sum(scale(matrix(row, ncol = 2, byrow = TRUE), scale = FALSE)^2)))
control <- emControl(tol = 1e-15, itmax = 1e5)
mixture <- function(model, data, start) {
  fit <- me(data, model, unmap(start), control = control)
  variance <- fit$parameters$variance
  sds <- if (is.null(dim(data))) sqrt(rep_len(variance$sigmasq, fit$G)) else sqrt(apply(variance$sigma, 3, diag))
  by_size <- order(-tabulate(map(fit$z)))
  list(log_likelihood = fit$loglik, bic = -bic(model, fit$loglik, fit$n, fit$d, fit$G)[1], weights = fit$parameters$pro[by_size],
       means = unname(matrix(fit$parameters$mean, ncol = fit$G)[, by_size]), sds = unname(matrix(sds, ncol = fit$G)[, by_size]),
       memberships = unname(fit$z[1:5, by_size]))
}
gorilla <- apes$species == "Gorilla"
out$mixture <- lapply(c(`equal-round` = "EII", round = "VII", diagonal = "VVI", shared = "EEE", full = "VVV"),
                      mixture, cbind(size, apes$y4, apes$y5)[gorilla, ], apes$sex[gorilla])
out$one_variable <- lapply(c(shared = "E", full = "V"), mixture, size[gorilla], apes$sex[gorilla])
out$chosen <- with(Mclust(size[gorilla], G = 1:6, verbose = FALSE), list(clusters = G, model = modelName))
save_reference("clustering", out)
