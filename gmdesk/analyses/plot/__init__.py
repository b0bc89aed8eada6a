SECTIONS = {
    "-One variable": ("histogram", "boxplot", "density", "ecdf", "qq", "bar"),
    "-Two or more": ("scatter", "line", "scatter-matrix", "scatter-3d"),
}
