SECTIONS = {
    "-Ordination": ("pca",),
    "-Classification": ("lda", "qda", "svm", "compare-classifiers"),
    "-Clustering": ("cluster",),
}
