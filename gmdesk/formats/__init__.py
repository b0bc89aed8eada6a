"""One file per format. `reading` and `writing` choose among them."""
