# R's correct digits on NIST's regression sets: the fewest over the coefficients. The data are not in the repository.
source("common.R")
folder <- commandArgs(TRUE)[1]
read <- function(name) {
  lines <- readLines(file.path(folder, paste0(name, ".dat")))
  data <- read.table(text = lines[-(1:60)])
  names(data)[1:2] <- c("y", "x")
  list(data = data, values = read.table(text = grep("^ +(B[0-9]+ +[-0-9]|b[0-9] =)", lines[1:60], value = TRUE)))
}
digits <- function(found, certified) if (anyNA(found)) 0 else max(0, min(15, -log10(abs(found / certified - 1))))
power <- function(degree) eval(bquote(y ~ poly(x, .(degree), raw = TRUE)))
linear <- list(Norris = y ~ x, Pontius = power(2), NoInt1 = y ~ 0 + x, NoInt2 = y ~ 0 + x, Filip = power(10), Longley = y ~ .,
               Wampler1 = power(5), Wampler2 = power(5), Wampler3 = power(5), Wampler4 = power(5), Wampler5 = power(5))
curves <- c(
  Misra1a = "b1 * (1 - exp(-b2 * x))", DanWood = "b1 * x^b2", BoxBOD = "b1 * (1 - exp(-b2 * x))", Bennett5 = "b1 * (b2 + x)^(-1 / b3)",
  Eckerle4 = "b1 / b2 * exp(-0.5 * ((x - b3) / b2)^2)", MGH09 = "b1 * (x^2 + x * b2) / (x^2 + x * b3 + b4)", MGH10 = "b1 * exp(b2 / (x + b3))",
  Rat42 = "b1 / (1 + exp(b2 - b3 * x))", Rat43 = "b1 / (1 + exp(b2 - b3 * x))^(1 / b4)",
  Thurber = "(b1 + b2 * x + b3 * x^2 + b4 * x^3) / (1 + b5 * x + b6 * x^2 + b7 * x^3)")
save_reference("nist_models", list(
  linear = sapply(names(linear), simplify = FALSE, function(name) with(read(name), list(
    default = digits(coef(lm(linear[[name]], data)), values[[2]]), tight = digits(coef(lm(linear[[name]], data, tol = 1e-12)), values[[2]])))),
  nonlinear = sapply(names(curves), simplify = FALSE, function(name) with(read(name), {
    fit <- function(...) suppressWarnings(coef(nls(as.formula(paste("y ~", curves[[name]])), data, setNames(values[[4]], values[[1]]), nls.control(...))))
    list(formula = curves[[name]], default = digits(tryCatch(fit(), error = function(e) NA), values[[5]]),
         tight = digits(fit(1000, 1e-10, warnOnly = TRUE, nDcentral = TRUE), values[[5]]))
  }))))
