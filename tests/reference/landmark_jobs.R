# What the three landmark jobs of tests/gui/test_job_landmarks.py should arrive at. Needs geomorph.
source("common.R")
options(rgl.useNULL = TRUE)
library(geomorph)
landmarks <- function(d, k) { x <- as.matrix(d[grep("^[xyz][0-9]", names(d))]); arrayspecs(x, ncol(x) / k, k) }
gpa <- function(A, ...) gpagen(A, print.progress = FALSE, ...)
exact <- function(A, ...) gpa(A, tol = 1e-14, max.iter = 100, ...)
fit <- function(formula, ...) anova(procD.lm(formula, data = geomorph.data.frame(...), SS.type = "II", iter = 9))$table
out <- list()

# The last orang-utan plays the fossil.
apes <- example("ape-skulls"); A <- landmarks(apes, 2); known <- 1:166
g <- exact(A[, , known]); pca <- prcomp(two.d.array(g$coords))
mean <- mshape(g$coords); mean <- mean / sqrt(sum(mean^2))
fossil <- scale(A[, , 167], scale = FALSE); fossil <- fossil / sqrt(sum(fossil^2))
s <- svd(crossprod(fossil, mean)); fossil <- fossil %*% s$u %*% t(s$v)
fossil <- fossil + (1 - sum(fossil * mean)) * mean
species <- factor(apes$species[known])
out$apes <- list(
  variances = pca$sdev[1:2]^2, fossil = abs(c((c(t(fossil)) - pca$center) %*% pca$rotation[, 1:2])),
  allometry = fit(coords ~ log(Csize) * species, g, species = species)$F[1:3],
  groups = fit(coords ~ species, g, species = species)$F[1])

# The crania that are complete.
crania <- example("simulated-crania"); crania <- crania[!crania$id %in% c("c05", "c17", "c40"), ]
left <- c(3, 5, 7, 11, 13, 15, 19, 21, 23)
b <- bilat.symmetry(landmarks(crania, 3), ind = crania$id, object.sym = TRUE, land.pairs = cbind(left, left + 1), iter = 9, print.progress = FALSE)
stopifnot(dimnames(b$symm.shape)[[3]] == crania$id)
size <- gpa(landmarks(crania, 3))$Csize
out$crania <- list(
  ss = b$shape.anova$SS[1:3], sexes = fit(coords ~ sex, coords = b$symm.shape, sex = factor(crania$sex))$Rsq[1],
  allometry = fit(coords ~ log(size), coords = b$symm.shape, size = size)$F[1])

# Four even semilandmarks on each of the six curves.
A <- landmarks(example("mouse-vertebrae"), 2)
even <- function(curve) { along <- c(0, cumsum(sqrt(rowSums(diff(curve)^2)))); apply(curve, 2, function(v) approx(along, v, max(along) * 0:4 / 5)$y) }
R <- array(apply(A, 3, function(x) do.call(rbind, lapply(0:5 * 10, function(at) even(x[(at + 0:10) %% 60 + 1, ])))), c(30, 2, 76))
slides <- setdiff(1:30, 0:5 * 5 + 1); curves <- cbind(slides - 1, slides, slides %% 30 + 1)
variance <- function(g) sum(apply(two.d.array(exact(g$coords)$coords), 2, var))
out$vertebrae <- list(
  unslid = sum(apply(two.d.array(exact(R)$coords), 2, var)),
  bending = variance(gpa(R, curves = curves, ProcD = FALSE)), distance = variance(gpa(R, curves = curves, ProcD = TRUE)))
save_reference("landmark_jobs", out)
