SECTIONS = {"-Superimposition": ("procrustes",)}
