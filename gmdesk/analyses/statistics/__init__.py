SECTIONS = {
    "-Describe": ("summary", "frequencies", "correlation"),
    "-Two samples": ("t-test",),
    "Assumptions": ("normality", "outliers"),
    "Counts": ("contingency", "goodness-of-fit"),
    "Design": ("power", "randomize"),
    "Probability": ("distribution", "fit-distribution", "map-estimate", "sampling", "random-sample"),
}
