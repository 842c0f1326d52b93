"""Picks the scopes to offer from the areas' scores.

The likeliest area is often not the best: a wider one that includes its rivals loses a little either way, while a wrong
narrow one never loads.
"""

import math
from collections.abc import Mapping
from itertools import combinations

from mnemo.scope.areas import Area, f1, union

Option = tuple[Area, ...]

_RIVALS = 40
_PAIRED = 3  # the likeliest areas may be offered two together
_CLOSE = 0.3  # if they are at least this likely, against the likeliest
_WOULD_NOT_LOAD = 0.1  # a scope that covers less of the governed files
_COST_OF_NOT_LOADING = 1.5  # in points of F1
_SHARPNESS = 1.6  # the factors are fitted to near misses too, which flattens the chances
_LEAST_GAIN = 0.01


def ranked(scores: Mapping[Area, float], count: int, first: Option | None = None) -> list[Option]:
    """The best option, or `first`, and then those that best cover the case that it is wrong."""
    rivals = sorted(scores, key=lambda area: -scores[area])[:_RIVALS]
    odds = [math.exp(_SHARPNESS * (scores[area] - scores[rivals[0]])) for area in rivals]
    chances = [odd / sum(odds) for odd in odds]
    options: list[Option] = [(area,) for area in rivals]
    close = [area for area, odd in zip(rivals[:_PAIRED], odds, strict=False) if odd >= _CLOSE]
    options += (pair for pair in combinations(close, 2) if not pair[0].members & pair[1].members)
    fits = {option: [f1(members_of(option), rival.members) for rival in rivals] for option in options}

    def worth(option: Option) -> float:
        misses = (_misses(members_of(option), rival.members) for rival in rivals)
        losses = zip(chances, fits[option], misses, strict=True)
        return sum(chance * (fit - _COST_OF_NOT_LOADING * miss) for chance, fit, miss in losses)

    chosen = [first] if first else [max(options, key=worth)] if options else []
    reached = [f1(members_of(chosen[0]), rival.members) for rival in rivals]

    def gain(option: Option) -> float:
        return sum(chance * max(0, fit - old) for chance, fit, old in zip(chances, fits[option], reached, strict=True))

    while options and len(chosen) < count and gain(best := max(options, key=gain)) >= _LEAST_GAIN:
        chosen.append(best)
        reached = list(map(max, reached, fits[best]))
    return chosen


def members_of(option: Option) -> int:
    return union(area.members for area in option)


def _misses(offered: int, governed: int) -> bool:
    return (offered & governed).bit_count() < _WOULD_NOT_LOAD * governed.bit_count()
