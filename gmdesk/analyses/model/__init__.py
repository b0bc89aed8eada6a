SECTIONS = {"-Lines": ("regression",)}
