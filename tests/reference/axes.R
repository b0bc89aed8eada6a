# Needs smatr, which conda-forge builds for R 4.3.
source("common.R")
d <- na.omit(skeletons()[c("site", "femur", "tibia")])
out <- list()
for (method in c("SMA", "MA")) out[[c(SMA = "rma", MA = "ma")[[method]]]] <- with(d, {
  slopes <- smatr::slope.com(tibia, femur, site, method = method, ci = FALSE)
  intercepts <- smatr::elev.com(tibia, femur, site, method = method)
  isometry <- smatr::slope.test(log10(tibia), log10(femur), 1, method = method)
  list(line = unname(as.matrix(smatr::line.cis(tibia, femur, method = method))),
       origin = unlist(smatr::line.cis(tibia, femur, method = method, intercept = FALSE)[2, ], use.names = FALSE),
       isometry = c(isometry$F, isometry$p), common = slopes$b, slopes = c(slopes$LR, slopes$p), intercepts = c(intercepts$stat, intercepts$p))
})
save_reference("axes", out)
