SECTIONS = {"-One variable": ("histogram", "boxplot", "density"), "-Two or more": ("scatter",)}
