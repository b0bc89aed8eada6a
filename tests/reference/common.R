# Sourced by each script here. Run them from this folder: Rscript NAME.R writes NAME.json.
example <- function(name) read.csv(file.path("..", "..", "resources", "examples", paste0(name, ".csv")))
skeletons <- function() read.csv("skeletons.csv", row.names = 1, na.strings = "", stringsAsFactors = TRUE)
save_reference <- function(name, values) {
  values$R <- R.version.string
  jsonlite::write_json(values, paste0(name, ".json"), digits = I(16), auto_unbox = TRUE, na = "null")
}
