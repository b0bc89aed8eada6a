source("common.R")
d <- skeletons()
out <- list()
table_of <- function(fit) unname(cbind(coef(summary(fit))[, 1:2, drop = FALSE], confint(fit), coef(summary(fit))[, 3:4, drop = FALSE]))
both <- function(fit, new) unname(cbind(predict(fit, new, interval = "confidence"), predict(fit, new, interval = "prediction")[, 2:3]))
rmse <- function(data, error) sqrt(mean(sapply(seq_len(nrow(data)), function(i) error(data[-i, ], data[i, ]))^2))
overall <- function(fit) with(summary(fit), c(r.squared, adj.r.squared, sigma, fstatistic, pf(fstatistic[1], fstatistic[2], fstatistic[3], lower.tail = FALSE)))
aicc <- function(fit) { k <- attr(logLik(fit), "df"); AIC(fit) + 2 * k * (k + 1) / (nobs(fit) - k - 1) }
first <- 1:8
by_row <- function(fit, ...) unname(cbind(fitted(fit), resid(fit), rstandard(fit), hatvalues(fit), cooks.distance(fit))[first, ])
known <- d[!is.na(d$tibia), ]
lacking <- d[is.na(d$tibia), ]

fit <- lm(tibia ~ femur, d)
out$line <- list(predictions = both(fit, lacking), rows = by_row(fit),
                 loo = rmse(known, function(rest, one) one$tibia - predict(lm(tibia ~ femur, rest), one)))
fit <- lm(tibia ~ 0 + femur, d)
out$origin <- list(coefficients = table_of(fit), fit = overall(fit), predictions = both(fit, lacking))
fit <- lm(log10(tibia) ~ log10(femur), d)
out$log <- list(coefficients = table_of(fit), predictions = 10^both(fit, lacking),
                isometry = coef(summary(lm(log10(tibia / femur) ~ log10(femur), d)))[2, 3:4])
test <- function(small, large) unlist(anova(lm(small, d), lm(large, d))[2, c(5, 3, 1, 6)])
out$groups <- list(
  coefficients = do.call(rbind, lapply(split(d, d$site), function(g) table_of(lm(tibia ~ femur, g)))),
  comparison = unname(rbind(test(tibia ~ femur + site, tibia ~ femur * site), test(tibia ~ femur, tibia ~ femur + site))),
  origin = test(tibia ~ 0 + femur, tibia ~ 0 + femur:site),
  predictions = t(sapply(1:2, function(i) both(lm(tibia ~ femur, d[d$site == lacking$site[i], ]), lacking)[i, ])))
two <- function(data) suppressMessages(lmodel2::lmodel2(tibia ~ femur, data))
for (row in 2:3) out[[c("", "ma", "rma")[row]]] <- list(
  line = unlist(two(known)$regression.results[row, 2:3]), slope_interval = unlist(two(known)$confidence.intervals[row, 4:5]),
  loo = rmse(known, function(rest, one) one$tibia - sum(two(rest)$regression.results[row, 2:3] * c(1, one$femur))))
set.seed(1)
resampled <- boot::boot(trees, function(t, i) sd(t$Volume[i]) / sd(t$Girth[i]), 200000)
out$bootstrap <- c(sd(resampled$t), boot::boot.ci(resampled, type = "bca", L = boot::empinf(resampled, type = "jack"))$bca[4:5])

spoilt <- transform(d, femur = replace(femur, 1:3, femur[1:3] * 10), humerus = replace(humerus, 4:6, 200))
robust <- function(data) MASS::rlm(humerus ~ femur, data, method = "MM", acc = 1e-12, maxit = 500)
fit <- robust(spoilt)
out$robust <- list(coefficients = unname(coef(summary(fit, method = "XtWX"))[, 1:2]), scale = fit$s,
                   loo = rmse(spoilt, function(rest, one) one$humerus - predict(robust(rest), one)))

fit <- lm(tibia ~ poly(femur, 3, raw = TRUE), d)
out$polynomial <- list(coefficients = table_of(fit), fit = overall(fit), predictions = both(fit, lacking),
                       aicc = sapply(1:6, function(k) aicc(lm(tibia ~ poly(femur, k), known))))

formula <- tibia ~ femur + age + sex + site + femur:sex
fit <- lm(formula, d)
sums <- function(data) lm(formula, data, contrasts = list(sex = contr.sum, site = contr.sum))
grid <- expand.grid(femur = mean(known$femur), age = mean(known$age), sex = levels(d$sex), site = levels(d$site))
weights <- rowsum(model.matrix(formula[-2], grid), grid$site) / 2
along <- expand.grid(femur = range(known$femur[known$sex == "F"]), age = mean(known$age), sex = "F", site = levels(d$site))
out$linear <- list(
  coefficients = table_of(fit), fit = c(overall(fit), aicc(fit)), predictions = both(fit, lacking), rows = by_row(fit),
  `1` = unname(as.matrix(anova(fit)[1:5, c(2, 1, 4, 5)])), `2` = unname(as.matrix(car::Anova(fit)[1:5, ])),
  `3` = unname(as.matrix(car::Anova(sums(d), type = 3)[2:6, ])),
  vif = unname(car::vif(lm(tibia ~ femur + age + sex + site, d))),
  centred_vif = unname(suppressMessages(car::vif(sums(transform(known, femur = femur - mean(femur)))))),
  means = unname(cbind(weights %*% coef(fit), sqrt(diag(weights %*% vcov(fit) %*% t(weights))))),
  curve = rowMeans(matrix(predict(fit, along), 2)))

fit <- lm(cbind(tibia, humerus) ~ femur + site, d)
alone <- list(lm(tibia ~ femur + site, d), lm(humerus ~ femur + site, known))
out$multivariate <- list(
  overall = t(sapply(c("Pillai", "Wilks", "Hotelling-Lawley", "Roy"), USE.NAMES = FALSE, function(test)
    unlist(anova(fit, update(fit, ~ 1, data = known), test = test)[2, 4:8], use.names = FALSE))),
  terms = unname(rbind(unlist(anova(fit, update(fit, ~ site), test = "Pillai")[2, 4:8]), unlist(anova(fit, update(fit, ~ femur), test = "Pillai")[2, 4:8]))),
  responses = t(sapply(alone, overall)), coefficients = do.call(rbind, lapply(alone, table_of)), predictions = both(alone[[1]], lacking))

# confint() interpolates a coarse profile, so the limits are solved for here.
tight <- glm.control(1e-15, 200)
limits <- function(fit, loss, cutoff) t(sapply(seq_along(coef(fit)), function(j) sapply(c(-1, 1), function(side) {
  se <- sqrt(vcov(fit)[j, j])
  uniroot(function(b) loss(j, b) - cutoff^2, coef(fit)[j] + side * se * c(0.1, 4), tol = 1e-12 * se)$root
})))
generalised <- function(formula, family, data, new) {
  fit <- glm(formula, family, data, control = tight)
  fit <- glm(formula, family, data, control = tight, start = coef(fit))  # the weights lag one step behind
  x <- model.matrix(fit)
  loss <- function(j, b) (glm.fit(x[, -j], fit$y, offset = b * x[, j], family = family, control = tight)$deviance - deviance(fit)) / summary(fit)$dispersion
  link <- predict(fit, new, se.fit = TRUE)
  left_out <- sapply(seq_len(nrow(data)), function(i) predict(glm(formula, family, data[-i, ], control = tight), data[i, ], type = "response"))
  list(coefficients = unname(coef(summary(fit))), intervals = limits(fit, loss, qnorm(0.975)), confint = unname(suppressMessages(confint(fit))),
       tests = unname(as.matrix(car::Anova(fit))), fit = c(deviance(fit), fit$null.deviance, fit$df.residual), aic = AIC(fit), rows = by_row(fit),
       predictions = unname(family$linkinv(link$fit + outer(link$se.fit, qnorm(c(0.5, 0.025, 0.975))))),
       squared_error = mean((fit$y - left_out)^2), accuracy = mean(abs(fit$y - left_out) < 0.5))
}
for (link in c("logit", "probit")) out[[link]] <- generalised(sex ~ humerus + site, binomial(link), d[-(1:2), ], d[1:2, ])
out$poisson <- generalised(age ~ humerus + site, poisson(), d[-(1:2), ], d[1:2, ])
out$quasi <- generalised(age ~ humerus + site, quasipoisson(), d[-(1:2), ], d[1:2, ])
out$count_limits <- t(sapply(c(0.3, 4, 250), function(mu) qnbinom(c(0.025, 0.975), size = mu / (1 + mu * 0.1^2), mu = mu)))

set.seed(3)
growth <- data.frame(x = round(runif(40, 0.5, 20), 1))
growth$y <- round(100 * exp(-exp(-0.25 * (growth$x - 4))) + rnorm(40, 0, 4), 2)
out$growth <- as.list(growth)
curves <- list(
  power = list(y ~ a * x^b, c(a = 20, b = 0.5)), exponential = list(y ~ a * exp(b * x), c(a = 40, b = 0.05)),
  logistic = list(y ~ A / (1 + exp(-k * (x - x0))), c(A = 100, k = 0.3, x0 = 5)),
  gompertz = list(y ~ A * exp(-exp(-k * (x - x0))), c(A = 100, k = 0.3, x0 = 4)),
  `von-bertalanffy` = list(y ~ A * (1 - exp(-k * (x - x0))), c(A = 110, k = 0.1, x0 = 0.3)),
  `michaelis-menten` = list(y ~ Vmax * x / (K + x), c(Vmax = 150, K = 10)))
out$nonlinear <- lapply(curves, function(curve) {
  fitted_to <- function(data, start = curve[[2]]) nls(curve[[1]], data, start, nls.control(500, 1e-7, nDcentral = TRUE))
  fit <- fitted_to(growth)
  loss <- function(j, b) {
    held <- as.formula(do.call(substitute, list(curve[[1]], setNames(list(b), names(coef(fit))[j]))))
    (deviance(nls(held, growth, coef(fit)[-j], nls.control(500, 1e-6, nDcentral = TRUE))) - deviance(fit)) / sigma(fit)^2
  }
  gradient <- attr(eval(deriv(curve[[1]][-2], names(coef(fit))), c(as.list(coef(fit)), list(x = c(3, 25)))), "gradient")
  se <- sqrt(rowSums(gradient %*% vcov(fit) * gradient))
  list(coefficients = unname(coef(summary(fit))[, 1:3]), aicc = aicc(fit), intervals = limits(fit, loss, qt(0.975, df.residual(fit))),
       predictions = c(predict(fit, list(x = c(3, 25)))) + qt(0.975, 40 - ncol(gradient)) * cbind(0, -se, se, outer(sqrt(se^2 + sigma(fit)^2), c(-1, 1))),
       loo = rmse(growth, function(rest, one) one$y - predict(fitted_to(rest, coef(fit)), one)))
})

local <- function(span, degree) loess(y ~ x, growth, span = span, degree = degree, surface = "direct", statistics = "exact")
out$loess <- lapply(1:2, function(degree) {
  fit <- local(0.5, degree)
  at <- predict(fit, data.frame(x = 3), se = TRUE)
  spans <- 5:20 / 20
  hat <- function(span) sapply(1:40, function(i) fitted(loess(1 * (1:40 == i) ~ x, growth, span = span, degree = degree, surface = "direct"))[i])
  errors <- sapply(spans, function(span) sqrt(mean((resid(local(span, degree)) / (1 - hat(span)))^2)))
  list(fitted = unname(fitted(fit)), fit = c(fit$trace.hat, fit$s, at$df), at = unname(c(at$fit, at$fit + qt(0.975, at$df) * at$se.fit)),
       span = spans[which.min(errors)], loo = min(errors))
})
# smooth.spline() rounds 1/3 in its penalty to 0.333; mgcv with a knot at each x is the same spline without that.
places <- sort(unique(growth$x))
spline <- function(log_sp) mgcv::gam(y ~ s(x, bs = "cr", k = length(places)), data = growth, knots = list(x = places), sp = exp(log_sp))
fit <- spline(uniroot(function(l) sum(spline(l)$edf) - 5, c(-5, 20), tol = 1e-12)$root)
at <- predict(fit, data.frame(x = 3), se.fit = TRUE)
best <- optimize(function(l) with(spline(l), sqrt(mean((residuals / (1 - hat))^2))), log(fit$full.sp) + c(-3, 3), tol = 1e-8)
out$spline <- list(fitted = unname(fitted(fit)), at = unname(c(at$fit, at$fit + qt(0.975, 35) * at$se.fit)), df = sum(spline(best$minimum)$edf), loo = best$objective,
                   smooth.spline = predict(smooth.spline(growth, df = 5, all.knots = TRUE, control.spar = list(tol = 1e-10)), growth$x)$y)
save_reference("models", out)
