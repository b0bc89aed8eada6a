SECTIONS = {
    "-Lines": ("regression", "linear-model", "multivariate-regression", "glm"),
    "-Curves": ("polynomial", "nonlinear", "smooth"),
}
