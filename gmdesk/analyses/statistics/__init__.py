SECTIONS = {"-Describe": ("summary",), "-Two samples": ("t-test",)}
