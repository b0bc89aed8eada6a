SECTIONS = {
    "-Ordination": ("pca", "between-group-pca", "pcoa", "nmds", "correspondence", "pls"),
    "-Tests": ("hotelling", "manova", "permanova", "anosim", "mantel", "distances"),
    "Assumptions and outliers": ("box-m", "multinormality", "mahalanobis"),
    "-Classification": ("lda", "qda", "svm", "compare-classifiers"),
    "-Clustering": ("cluster", "kmeans", "mixture", "neighbour-joining"),
}
