source("common.R")
bones <- c("femur", "tibia", "humerus", "head")
d <- na.omit(skeletons())
x <- as.matrix(d[bones])
skulls <- example("egyptian-skulls")
out <- list()
within <- function(x, g) resid(lm(x ~ g))
pooled <- function(x, g) crossprod(within(x, g)) / (nrow(x) - nlevels(g))
softmax <- function(s) unname(exp(s - apply(s, 1, max)) / rowSums(exp(s - apply(s, 1, max))))
some <- c(1, 2, 3, 20, 41, nrow(d))  # rows whose posteriors are kept

priors <- list(equal = rep(1 / 3, 3), proportional = c(prop.table(table(d$site))), given = c(1, 2, 5) / 8)
out$priors <- lapply(priors, function(p) lapply(list(lda = MASS::lda, qda = MASS::qda), function(fit) {
  cv <- fit(x, d$site, prior = unname(p), CV = TRUE)
  list(posteriors = unname(cv$posterior[some, ]), confusion = unname(unclass(table(d$site, cv$class))),
       resubstitution = mean(predict(fit(x, d$site, prior = unname(p)))$class == d$site))
}))

fit <- MASS::lda(x, d$site)
wilks <- sapply(1:2, function(k) prod(1 - cancor(x, model.matrix(~ d$site)[, -1])$cor[k:2]^2))
out$variates <- list(
  standardised = unname(fit$scaling * sqrt(diag(pooled(x, d$site)))),
  structure = unname(cor(within(x, d$site), within(predict(fit)$x, d$site))), wilks = wilks,
  p = pchisq(-(nrow(x) - 1 - (4 + 3) / 2) * log(wilks), c(8, 3), lower.tail = FALSE))

# The sectioning point is found as the score at which MASS gives both sexes the same posterior.
fit <- MASS::lda(x, d$sex)
b <- fit$scaling[, 1] * sign(sum(diff(fit$means) * fit$scaling[, 1]))
constant <- -sum(colMeans(x) * b)
out$equation <- lapply(list(equal = c(0.5, 0.5), given = c(0.2, 0.8)), function(p) {
  odds <- qlogis(predict(fit, prior = p)$posterior[, 2])
  unname(c(b, constant, coef(lm(x %*% b + constant ~ odds))[1]))
})
posterior <- MASS::lda(x, d$sex, prior = c(0.5, 0.5), CV = TRUE)$posterior[, 2]
out$roc <- as.numeric(pROC::ci.auc(pROC::roc(d$sex, posterior, direction = "<", quiet = TRUE)))[c(2, 1, 3)]

# Shrinkage with whole matrices, and the amount from Ledoit and Wolf (2004), lemmas 3.2 to 3.4.
shrunken <- function(x, g, new, amount = NULL) {
  if (is.null(amount)) {
    z <- scale(within(x, g))
    s <- crossprod(z) / nrow(z)
    spread <- sum((s - mean(diag(s)) * diag(ncol(z)))^2)
    amount <- min(sum(apply(z, 1, function(row) sum((tcrossprod(row) - s)^2))) / nrow(z)^2, spread) / spread
  }
  sigma <- (1 - amount) * pooled(x, g) + amount * diag(diag(pooled(x, g)))
  distances <- sapply(levels(g), function(l) mahalanobis(new, colMeans(x[g == l, ]), sigma))
  list(amount = amount, posteriors = softmax(matrix(-distances / 2, 1)))
}
wide <- cbind(x, x^2 %% 7, x^2 %% 11, x^2 %% 13)[1:14, ]
without_each <- function(x, g, ...) t(sapply(1:6, function(i) shrunken(x[-i, ], g[-i], x[i, ], ...)$posteriors))
out$shrinkage <- list(amount = shrunken(x, d$site, x[1, ])$amount, automatic = without_each(x, d$site),
                      given = without_each(x, d$site, 0.3), wide = without_each(wide, d$sex[1:14]))

# Stepwise selection by analyses of covariance, whose F is that of the partial Wilks' lambda.
stepwise <- function(x, g, enter = 0.05) {
  test <- function(v, others) {
    y <- x[, v]; z <- cbind(1, x[, others])
    unlist(anova(lm(y ~ z), lm(y ~ z + g))[2, c("F", "Pr(>F)")])
  }
  chosen <- integer(); steps <- NULL
  repeat {
    inside <- if (length(chosen) > 1) sapply(chosen, function(v) test(v, setdiff(chosen, v)))
    rest <- setdiff(seq_len(ncol(x)), chosen)
    outside <- if (length(rest)) sapply(rest, test, chosen)
    if (!is.null(inside) && max(inside[2, ]) > 2 * enter) {
      v <- chosen[which.max(inside[2, ])]; made <- inside[, which.max(inside[2, ])]; chosen <- setdiff(chosen, v)
    } else if (length(rest) && min(outside[2, ]) <= enter) {
      v <- rest[which.min(outside[2, ])]; made <- outside[, which.min(outside[2, ])]; chosen <- c(chosen, v)
    } else return(list(chosen = chosen, steps = unname(steps)))
    kept <- x[, chosen, drop = FALSE]
    steps <- rbind(steps, c(v, det(crossprod(within(kept, g))) / det(crossprod(scale(kept, scale = FALSE))), made))
  }
}
g <- factor(skulls$epoch, unique(skulls$epoch))
m <- as.matrix(skulls[-1])
out$stepwise <- list(steps = stepwise(m, g, 0.15)$steps, posteriors = t(sapply(c(1, 50, 99, 150), function(i) {
  kept <- stepwise(m[-i, ], g[-i], 0.15)$chosen
  predict(MASS::lda(m[-i, kept, drop = FALSE], g[-i], prior = rep(0.2, 5)), m[i, kept])$posterior
})))
removal <- cbind(a = sin(1:60) + 3 * rep(0:1, 30), b = cos(1.7 * 1:60) + 2.4 * rep(0:1, 30))
removal <- cbind(removal, both = rowSums(removal) + 0.75 * sin(2.3 * 1:60))
out$removal <- stepwise(removal, factor(rep(0:1, 30)))$steps

# Repeats: every specimen twice, the second time a little changed, and both rows left out together.
twice <- rbind(x, x + outer(sin(seq_len(nrow(x))), 1:4) + cos(x))
who <- rep(seq_len(nrow(x)), 2)
out$individuals <- t(sapply(some, function(i)
  predict(MASS::lda(twice[who != i, ], rep(d$site, 2)[who != i], prior = rep(1 / 3, 3)), twice[i, ])$posterior))

# A held-out test set: the specimens older than 40.
test <- d$age > 40
out$held_out <- sapply(c("sex", "site"), simplify = FALSE, function(name) {
  g <- d[[name]][!test]; k <- nlevels(g); known <- x[!test, ]
  weights <- c(length(g) / k / table(g))
  z <- scale(known); new <- scale(x[test, ], attr(z, "scaled:center"), attr(z, "scaled:scale"))
  machines <- sapply(c("linear", "polynomial", "radial"), simplify = FALSE, function(kernel) {
    fit <- e1071::svm(known, g, kernel = kernel, cost = 2, gamma = 0.3, coef0 = 1, class.weights = weights, tolerance = 1e-9)
    decisions <- attr(predict(fit, known, decision.values = TRUE), "decision.values")
    sides <- strsplit(colnames(decisions), "/")
    margin <- sapply(sort(fit$index), function(i)
      min(unlist(Map(function(pair, value) c(value, -value)[pair == g[i]], sides, decisions[i, ]))))
    list(predicted = as.character(predict(fit, x[test, ])), support = rownames(known)[sort(fit$index)], margins = margin,
         multipliers = apply(abs(fit$coefs), 1, max)[order(fit$index)])
  })
  # Ridge logistic regression: the penalised likelihood, by Newton's method. With two groups there is one set of slopes.
  design <- cbind(1, z); free <- if (k == 2) 2 else 1:k
  full <- function(beta) { all <- matrix(0, 5, k); all[, free] <- beta; all }
  gradient <- function(beta) c(crossprod(design, weights[g] * (softmax(design %*% full(beta)) - diag(k)[g, ]))[, free]) + beta * c(0, 1, 1, 1, 1)
  beta <- numeric(5 * length(free))
  for (step in 1:30) beta <- beta - c(MASS::ginv(numDeriv::jacobian(gradient, beta)) %*% gradient(beta))
  fit <- MASS::lda(known, g)
  list(lda = unname(predict(fit, x[test, ], prior = rep(1 / k, k))$posterior), coefficients = unname(fit$scaling),
       qda = unname(predict(MASS::qda(known, g, prior = rep(1 / k, k)), x[test, ])$posterior),
       logistic = softmax(cbind(1, new) %*% full(beta)), svm = machines)
})
z <- scale(x[!test, ]); new <- scale(x[test, ], attr(z, "scaled:center"), attr(z, "scaled:scale"))
votes <- class::knn(z, new, d$sex[!test], k = 5, prob = TRUE)
out$neighbours <- list(predicted = as.character(votes), share = attr(votes, "prob"))

# Few enough specimens to try every way of dealing out the groups.
few <- c(which(d$sex == "F")[1:5], which(d$sex == "M")[1:4])
accuracy <- function(g) mean(apply(MASS::lda(x[few, c(1, 4)], g, prior = c(0.5, 0.5), CV = TRUE)$posterior, 1, which.max) == g)
all <- combn(9, 4, function(second) accuracy(1 + 1:9 %in% second))
out$permutation <- list(rows = rownames(d)[few], p = mean(all >= accuracy(rep(1:2, 5:4)) - 1e-12), mean = mean(all))
save_reference("classification", out)
