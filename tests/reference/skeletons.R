# Simulated measurements: unequal groups and variances, a skewed variable, and gaps.
set.seed(7)
n <- 64
sex <- sample(c("F", "M"), n, TRUE, c(0.6, 0.4))
site <- sample(c("Alba", "Brod", "Cres"), n, TRUE, c(0.45, 0.3, 0.25))
male <- sex == "M"
size <- rnorm(n) + 1.2 * male + 0.5 * (site == "Cres")
d <- data.frame(
  id = paste0("s", 1:n), sex, site,
  femur = round(430 + 16 * size + rnorm(n, 0, 8 + 8 * male), 3),
  tibia = round(355 + 13 * size + 9 * (site == "Brod") + rnorm(n, 0, 9), 3),
  humerus = round(305 + 11 * size + rnorm(n, 0, 8), 3),
  head = round(43 + 1.5 * size + 2 * male + rnorm(n, 0, 1.5), 3),
  age = round(18 + rlnorm(n, 2.7, 0.6))
)
d$tibia[c(5, 40)] <- NA
d$head[c(11, 40, 52)] <- NA
write.csv(d, "skeletons.csv", row.names = FALSE, quote = FALSE, na = "")
