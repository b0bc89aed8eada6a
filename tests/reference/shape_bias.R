# Needs geomorph. Twelve apes, digitised by A and twice by B, who puts landmark 3 a little higher.
source("common.R")
options(rgl.useNULL = TRUE)
set.seed(5)
apes <- example("ape-skulls")
points <- geomorph::arrayspecs(as.matrix(apes[1:12, paste0(c("x", "y"), rep(1:8, each = 2))]), 8, 2)
repeats <- points[, , rep(1:12, 3)] + rnorm(8 * 2 * 36)
repeats[3, 2, 13:36] <- repeats[3, 2, 13:36] + 2.5
repeats <- round(repeats, 2)
shapes <- geomorph::two.d.array(geomorph::gpagen(repeats, print.progress = FALSE, tol = 1e-12, max.iter = 100)$coords)
who <- factor(rep(1:12, 2))
session <- factor(rep(1:2, each = 12))
swaps <- as.matrix(expand.grid(rep(list(c(0, 12)), 12)))
compare <- function(rows) {
  y <- shapes[rows, ]
  table <- geomorph::procD.lm(y ~ who + session, data = list(y = y, who = who, session = session), iter = 0, print.progress = FALSE)$aov.table
  full <- qr(model.matrix(~ who + session))
  left <- apply(swaps, 1, function(by) sum(qr.resid(full, y[c(1:12 + by, 13:24 - by), ])^2))
  distance <- sqrt(sum((colMeans(y[1:12, ]) - colMeans(y[13:24, ]))^2))
  c(distance, table$SS[2] / sum(table$SS[2:3]), table$F[2], mean(left <= left[1] * (1 + 1e-9)))
}
save_reference("shape_bias", list(
  data = unname(geomorph::two.d.array(repeats)), tests = rbind(compare(13:36), compare(1:24))
))
