SECTIONS = {"-Ordination": ("pca",), "-Classification": ("lda",), "-Clustering": ("cluster",)}
