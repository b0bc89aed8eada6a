SECTIONS = {
    "-Describe": ("summary", "frequencies", "correlation"),
    "One sample": ("t-one-sample", "mean-interval", "proportion"),
    "Two samples": ("t-test", "t-from-summary", "z-test", "mann-whitney", "ks-test", "variance-test"),
    "Paired samples": ("t-paired", "wilcoxon", "sign-test"),
    "Several samples (ANOVA)": ("anova", "kruskal-wallis", "anova-two-way", "anova-blocks", "ancova"),
    "Resampling": ("permutation-test", "bootstrap"),
    "Counts": ("contingency", "goodness-of-fit"),
    "Assumptions": ("normality", "outliers"),
    "Design": ("power", "randomize"),
    "Probability": ("distribution", "fit-distribution", "map-estimate", "sampling", "random-sample"),
}
