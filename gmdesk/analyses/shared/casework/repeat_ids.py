"""IDs that hold both a specimen and its repeat, as K1_1 and K1_2 do. Landmark files have no other place for that."""

import re
from collections import Counter
from collections.abc import Sequence

_ENDINGS = (
    re.compile(r"(.+?)[ _.-]+([^ _.-]+)"),
    re.compile(r"(.*\d)([^\W\d_]+\d*)"),  # K1a, K1rep2
)
_EXTENSION = re.compile(r"(?i)\.(?:jpe?g|png|tiff?|bmp|ply|stl)$")
_MOST_REPEATS = 12


def specimens_and_repeats(ids: Sequence[str]) -> tuple[list[str], list[str]] | None:
    """An ID without such an ending is the specimen itself, as K1 is beside K1_2. None where too few recur."""
    ids = [_EXTENSION.sub("", each) for each in ids]
    for ending in _ENDINGS:
        cut = [(match[1], match[2]) if (match := ending.fullmatch(each)) else (each, "") for each in ids]
        stems = {stem for stem, end in cut if end}
        cut = [(each, "") if each in stems else pair for each, pair in zip(ids, cut, strict=True)]
        sizes, ends = Counter(stem for stem, _ in cut if stem), {end for _, end in cut}
        if 1 < len(ends) <= min(_MOST_REPEATS, len(sizes)) and sum(size > 1 for size in sizes.values()) > 1:
            return [stem for stem, _ in cut], [end or "first" * bool(stem) for stem, end in cut]
    return None
