source("common.R")
d <- skeletons()
bones <- c("femur", "tibia", "humerus", "head")
complete <- na.omit(d[c("sex", bones)])
logs <- log(as.matrix(complete[bones]))
size <- rowMeans(logs)
within <- resid(lm(logs ~ complete$sex))
growth <- prcomp(within)$rotation[, 1]
slopes <- coef(lm(logs ~ size + complete$sex))["size", ]
profile <- function(power) MASS::boxcox(lm(age ~ 1, d, y = TRUE), lambda = power, eps = 1e-12, plotit = FALSE)$y
power <- optimize(profile, c(-3, 3), maximum = TRUE, tol = 1e-10)$maximum
save_reference("transforms", list(
  z = ave(d$tibia, d$sex, FUN = function(x) scale(x)[, 1]), centre = d$tibia - mean(d$tibia, na.rm = TRUE),
  log = log10(d$age + 1), rank = rank(d$age), box_cox = (d$age^power - 1) / power,
  percentage = unname(100 * prop.table(as.matrix(complete[bones]), 1)), ratios = unname(logs - size),
  residuals = unname(scale(logs, scale = FALSE) - outer(size - mean(size), slopes)),
  burnaby = unname(logs %*% (diag(4) - growth %o% growth)),
  imputed = c(predict(lm(tibia ~ femur + head, d), d["s5", ]), predict(lm(tibia ~ femur, d), d["s40", ])),
  averages = aggregate(tibia ~ site + sex, d, mean)$tibia, classes = as.vector(table(cut(d$age, c(0, 30, 40, Inf), right = FALSE)))
))
