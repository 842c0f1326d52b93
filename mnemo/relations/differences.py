"""Compares two claims. The results, called signs, are the features that `relation.judge` weighs."""

from collections.abc import Iterable, Sequence
from itertools import pairwise, product, takewhile
from operator import eq

from mnemo.relations.claims import Claim, Term
from mnemo.text.lexicon import ENGLISH

_HOLDS_MANY = ("support", "include", "accept", "speak", "play")  # to support JSON is not to refuse XML
_TIMES = ("=day", "=month", "=daytime")
_PREFIX = 5  # words that agree this far are taken as forms of one word
_SWAPPED_WORDS = range(1, 4)
_OPPOSITES = {"delete": ("store", "create", "add", "send"), "fail": ("work", "allow"), "hide": ("show", "include")}
_LINKS = frozenset(("in", "on", "at", "to", "by", "for", "from", "with", "as", "within", "after", "against"))
_JOINERS = frozenset(("and", "or", "und", "oder", "y", "o", "и", "ил", "和", "is", "are"))


def differences(old: Claim, new: Claim) -> dict[str, float]:
    """The signs for a pair of claims, by name. Each is from 0 to 1."""
    lost, added = _unmatched(old, new), _unmatched(new, old)
    signs: dict[str, float] = {
        **_wording(old, new, lost, added),
        **_topic(old, new, lost, added),
        **_values(old, new, lost, added),
        **_denials(old, new),
        **_phrasing(old, new, replaces=bool(lost and added)),
        **_alignment(old, new, lost, added),
        **_manner(old, new),
        "swapped_roles": _swaps_roles(old.words, new.words),
        "tells_of_change": new.tells_of_change and not old.tells_of_change,
        "one_hedges": "hedge" in old.roles ^ new.roles,  # "might", "sometimes", "wrong"
        "holds_many": all(any(term.key in _HOLDS_MANY for term in claim.terms) for claim in (old, new)),
        "both_events": old.is_event and new.is_event,
        "one_event": old.is_event != new.is_event,
        "both_personal": old.is_personal and new.is_personal,
        "other_person": old.is_personal and new.is_personal and old.words[0] != new.words[0],
    }
    return signs | _combined(signs)


def _combined(signs: dict[str, float]) -> dict[str, float]:
    """Signs that combine others, since a linear model cannot say "this differs and all the rest agrees"."""
    same_topic = not (signs["other_subject"] or signs["other_subject_qualifier"] or signs["both_events"])
    return {
        "only_value_differs": same_topic and signs["other_value"] and signs["same_words"],
        "only_amount_differs": same_topic and signs["other_amount_in_place"] and not signs["other_qualifier"],
        "only_denial_differs": same_topic and signs["flipped"] and signs["same_words"],
        "only_holder_differs": signs["other_holder"] and signs["same_words"],
        "value_and_agreement": signs["other_value"] * signs["most_kept"],
        "denial_and_agreement": signs["flipped"] * signs["most_kept"],
        "change_and_agreement": signs["tells_of_change"] * signs["most_kept"],
        "plain_addition": signs["only_adds"]
        and not (signs["flipped"] or signs["tells_of_change"] or signs["lopsided"]),
        "same_attribute_other_value": same_topic
        and signs["old_attribute_kept"]
        and signs["new_attribute_kept"]
        and not (signs["old_value_kept"] or signs["new_value_kept"] or signs["other_link"]),
        "other_kind_of_value": signs["one_amount"]
        and all(any(signs[f"{side}_own_{sort}"] for sort in ("amount", "choice", "name")) for side in ("old", "new")),
        "other_attribute_and_amount": signs["same_subject_then_apart"] and signs["other_amount"],
        "amount_dropped": signs["old_own_amount"] and not (signs["new_own_amount"] or signs["only_adds"]),
        "denial_in_passing": signs["flipped"] and (signs["more_clauses"] or signs["sets_aside"]),
        "denial_with_other_words": signs["flipped"] and signs["least_kept"] < 0.6 and not signs["more_clauses"],
        "nothing_differs": same_topic and not (signs["other_value"] or signs["flipped"] or signs["same_frame"]),
    }


def _unmatched(claim: Claim, other: Claim) -> list[Term]:
    keys = {term.key for term in other.terms}
    prefixes = {term.key[:_PREFIX] for term in other.terms if term.key.isalpha()}
    figures = {term.figure for term in other.terms}
    bare = {term.figure for term in other.terms if term.group == "number" or term.sort == "label"}
    releases = {figure.rpartition(".")[0] for figure in bare}

    def is_matched(term: Term) -> bool:
        if term.group == "number" or term.sort == "label":  # 30 may be 30 seconds, and 16 may be 16.2
            is_release = "." in term.figure and term.figure.rpartition(".")[0] in bare - {"0"}
            return term.figure in figures or (term.figure != "0" and term.figure in releases) or is_release
        if term.sort == "amount":
            return term.key in keys or term.figure in bare
        return term.key in keys or (term.sort == "word" and term.key[:_PREFIX] in prefixes)

    return list({term.key: term for term in reversed(claim.terms) if not is_matched(term)}.values())


def _total_weight(terms: Iterable[Term]) -> float:
    return sum({term.key: term.weight * (0.5 if term.aside else 1) for term in terms}.values())


def _kept(claim: Claim, odd: list[Term]) -> float:
    return max(1 - _total_weight(odd) / (_total_weight(claim.terms) or 1), 0)


def share_kept(claim: Claim, other: Claim) -> float:
    """How much of a claim's terms the other has too, from 0 to 1."""
    return _kept(claim, _unmatched(claim, other))


def _wording(old: Claim, new: Claim, lost: list[Term], added: list[Term]) -> dict[str, float]:
    sides = ((old, lost), (new, added))
    kept = [_kept(claim, odd) for claim, odd in sides]
    odd_words = [_total_weight(term for term in odd if term.sort == "word") for _, odd in sides]
    shared = _total_weight(old.terms) - _total_weight(lost)
    missing = {term.key for term in lost}
    said = [term for term in old.terms if not term.in_subject]
    frame = _frame(old, lost)
    return {
        "least_kept": min(kept),
        "most_kept": max(kept),
        "shared": min(max(shared, 0) / 6, 1),
        "shares_little": shared < 2,
        "mostly_apart": max(kept) < 0.5,
        "lopsided": min(kept) < 0.25,
        "long": min(max(len(old.terms), len(new.terms)) / 16, 1),
        "only_adds": not lost or not added,
        "same_words": min(odd_words) == 0,
        "fewest_odd_words": min(min(odd_words) / 4, 1),
        "most_odd_words": min(max(odd_words) / 6, 1),
        "predicate_kept": _total_weight(term for term in said if term.key not in missing) / (_total_weight(said) or 1),
        "one_word_replaced": len(lost) == len(added) == 1 and lost[0].sort == added[0].sort == "word",
        "same_frame": frame == _frame(new, added) and frame.count("") == 1,
    }


def _phrasing(old: Claim, new: Claim, *, replaces: bool) -> dict[str, float]:
    """Signs of shared word order. Replaced words mean more in the same phrasing than in another."""
    pairs = [set(pairwise(claim.words)) for claim in (old, new)]
    keys = [dict.fromkeys(term.key for term in claim.terms) for claim in (old, new)]
    orders = [[key for key in ours if key in theirs] for ours, theirs in (keys, keys[::-1])]
    return {
        "replaced_in_phrase": replaces * len(pairs[0] & pairs[1]) / (min(map(len, pairs)) or 1),
        "replaced_after_opening": replaces and old.words[:2] == new.words[:2],
        "same_first_word": old.words[:1] == new.words[:1],
        "reordered": orders[0] != orders[1],
        "same_length": replaces and abs(len(old.words) - len(new.words)) <= 1,
    }


def _alignment(old: Claim, new: Claim, lost: list[Term], added: list[Term]) -> dict[str, float]:
    """Signs of which subject, attribute and value each claim shares with the other, and where they diverge."""
    signs: dict[str, float] = {}
    lead_ins = []
    for side, claim, odd in (("old", old, lost), ("new", new, added)):
        missing = {term.key for term in odd}
        subject = [term.key not in missing for term in claim.terms if term.in_subject]
        said = [term.key not in missing for term in claim.terms if not term.in_subject and not term.aside]
        signs |= {
            f"{side}_kept": 1 - len(missing) / (len(claim.terms) or 1),
            f"{side}_subject_kept": sum(subject) / len(subject) if subject else 0.5,
            f"{side}_opening_kept": bool(claim.terms) and claim.terms[0].key not in missing,
            f"{side}_attribute_kept": any(said[:1]),
            f"{side}_value_kept": any(said[-1:]),
            f"{side}_says_all_anew": not any(said),
            f"{side}_own_amount": any(term.sort == "amount" for term in odd),
            f"{side}_own_choice": any(term.sort == "choice" and not term.denied for term in odd),
            f"{side}_own_name": any(term.sort == "name" and not term.denied for term in odd),
            f"{side}_denies_shared": any(term.denied and term.key not in missing for term in claim.terms),
            f"{side}_denies_own": any(term.denied for term in odd),
        }
        lead_ins.append({before for before, word in pairwise(claim.words) if word in missing})
    shortest = min(len(old.words), len(new.words)) or 1
    opening, ending = _common_prefix(old.words, new.words), _common_prefix(old.words[::-1], new.words[::-1])
    small = [[word for word in claim.words if word in ENGLISH] for claim in (old, new)]
    links = [_LINKS.intersection(claim.words) for claim in (old, new)]
    return signs | {
        "same_opening": opening / shortest,
        "same_ending": ending / shortest,
        "same_subject_then_apart": opening >= 2 and not (signs["old_attribute_kept"] or signs["new_attribute_kept"]),
        "parallel": sum(map(eq, old.words, new.words)) / shortest,
        "parallel_after_subject": not opening and old.words[1:3] == new.words[1:3],
        "same_small_words": bool(small[0]) and small[0] == small[1],
        "same_lead_in": bool(lead_ins[0] & lead_ins[1]),
        "other_link": bool(opening and links[0] - links[1] and links[1] - links[0]),
        "grown": min(max(len(new.words) / (len(old.words) or 1) - 1, 0), 1),
    }


def _common_prefix(old: Sequence[str], new: Sequence[str]) -> int:
    return sum(takewhile(bool, map(eq, old, new)))


def _manner(old: Claim, new: Claim) -> dict[str, float]:
    return {
        "only_against_any": any("only" in a.roles - b.roles and "any" in b.roles for a, b in ((old, new), (new, old))),
        "one_says_only": "only" in old.roles ^ new.roles,
        "sets_aside": "instead" in new.roles - old.roles,
        "both_give_reasons": "reason" in old.roles & new.roles,
        "one_gives_a_reason": "reason" in old.roles ^ new.roles,
        "more_clauses": new.clauses > old.clauses,
        "tells_of_feelings": any(claim.is_personal and "feeling" in claim.roles for claim in (old, new)),
    }


def likeness_signs(signs: dict[str, float], likeness: float) -> dict[str, float]:
    """The signs that a sentence model adds, such as that two texts are closer in meaning than in words."""
    return {
        "likeness": likeness,
        "alike": min(max(likeness - 0.4, 0) * 4, 1),
        "reworded": min(max(likeness - signs["most_kept"], 0) * 2, 1),
    }


def _frame(claim: Claim, odd: list[Term]) -> list[str]:
    """The keys of a claim's terms in order, with one blank for each run that the other claim lacks."""
    keys, frame = {term.key for term in odd}, ["^"]
    for term in claim.terms:
        key = "" if term.key in keys else term.key
        if key or frame[-1]:
            frame.append(key)
    return frame


def _topic(old: Claim, new: Claim, lost: list[Term], added: list[Term]) -> dict[str, float]:
    sides = (lost, added)
    subjects = [[term for term in odd if term.in_subject and term.sort != "amount"] for odd in sides]
    other_subject = all(subjects)
    other_name = all(any(term.sort in ("name", "choice") for term in subject) for subject in subjects)
    # "Priya owns it" and "it is owned by Tom" name their holders in different places.
    has_one_holder = all(any(term.key in ("own", "manage", "oncall") for term in each.terms) for each in (old, new))
    scopes = [{term.group for term in odd if term.sort == "scope"} for odd in sides]
    heads = [_qualified(old, lost), _qualified(new, added)]
    settings = [any(term.in_setting and term.sort == "word" and not term.aside for term in odd) for odd in sides]
    return {
        "other_subject": other_subject,
        "same_subject": not any(subjects) and any(term.in_subject for term in old.terms),
        "old_subject_lost": bool(subjects[0]),
        "other_name_as_subject": other_name and not has_one_holder,
        "other_holder": has_one_holder and all(any(term.sort == "name" for term in odd) for odd in sides),
        "other_scope": bool(scopes[0] & scopes[1]),
        "one_scope": bool(scopes[0] ^ scopes[1]),
        "other_label": all(any(term.sort == "label" for term in odd) for odd in sides),
        "other_qualifier": bool(heads[0].keys() & heads[1].keys()),
        "other_subject_qualifier": any(heads[0][key] and heads[1][key] for key in heads[0].keys() & heads[1].keys()),
        "other_setting": all(settings),
        "no_subject": not any(term.in_subject for term in old.terms + new.terms),
        "subjects_apart": other_subject
        and all(
            len({term.key for term in claim.terms if term.in_subject}) == len(odd)
            for claim, odd in zip((old, new), subjects, strict=True)
        ),
    }


def _qualified(claim: Claim, odd: list[Term]) -> dict[str, bool]:
    """The shared words that follow an unshared one, as "service" does in "search service"; true in the subject."""
    keys = {term.key for term in odd}
    return {
        head.key: head.in_subject
        for word, head in zip(claim.terms, claim.terms[1:], strict=False)
        if word.key in keys and head.key not in keys and head.at == word.at + 1
        if word.sort in ("word", "name", "scope") and head.sort == "word" and word.in_subject == head.in_subject
    }


def _values(old: Claim, new: Claim, lost: list[Term], added: list[Term]) -> dict[str, float]:
    def groups(terms: Iterable[Term], sort: str) -> set[str]:
        return {term.group for term in terms if term.sort == sort}

    amounts = groups(lost, "amount") & groups(added, "amount")
    # "Tabs" and "not spaces" agree.
    choices = groups((t for t in lost if not t.denied), "choice") & groups((t for t in added if not t.denied), "choice")
    names = [[t for t in odd if t.sort in ("name", "choice") and not t.in_subject] for odd in (lost, added)]
    missing = {term.key for term in lost}
    shared = [term for term in old.terms if term.key not in missing]
    counted = [_neighbours(claim, odd) for claim, odd in ((old, lost), (new, added))]
    other_subject = all(any(term.in_subject and term.sort != "amount" for term in odd) for odd in (lost, added))
    # A weekday is no rival to a database, but an unknown name may be to anything.
    other_name = all(names) and any(term.sort == "name" for term in names[0] + names[1])
    other_value = bool(amounts - {"number"} or (amounts and counted[0] & counted[1]) or choices or other_name)
    return {
        "other_amount": bool(amounts),
        "other_amount_in_place": bool(amounts and counted[0] & counted[1]),
        "other_measure": not amounts and bool(groups(lost, "amount") and groups(added, "amount")),
        "one_amount": bool(groups(lost, "amount")) != bool(groups(added, "amount")),
        "same_amount": not amounts and bool(groups(shared, "amount")),
        "other_choice": bool(choices),
        "same_choice": not choices and bool(groups(shared, "choice")),
        "other_name": other_name,
        "one_name": any(names) and not all(names),
        "same_name": any(term.sort == "name" and not term.in_subject for term in shared),
        "other_value": other_value,
        "other_value_and_subject": other_value and other_subject,
        "own_values": all(any(term.sort != "word" for term in odd) for odd in (lost, added)),
        # "60 fps on PS5" and "30 fps on Switch".
        "value_for_other_case": all(
            any(t.in_setting and t.sort != "amount" and t.group not in _TIMES for t in odd)
            and any(not t.in_setting and t.sort != "word" for t in odd)
            for odd in (lost, added)
        ),
        "opposed": any(_are_opposed(a, b) or _are_opposed(b, a) for a in lost for b in added),
        "other_date": bool({"date", "=day", "=month"} & (amounts | choices)),
    }


def _are_opposed(one: Term, other: Term) -> bool:
    return other.key in _OPPOSITES.get(one.key, ()) and one.denied == other.denied


def _neighbours(claim: Claim, odd: list[Term]) -> set[str]:
    """The keys of the terms on either side of a claim's unshared amounts."""
    keys = {term.key for term in odd if term.sort == "amount"}
    places = [at for at, term in enumerate(claim.terms) if term.key in keys]
    return {term.key for at in places for term in claim.terms[max(at - 1, 0) : at + 2]}


def _denials(old: Claim, new: Claim) -> dict[str, float]:
    held, denied = [], []
    for claim in (old, new):
        stance = {term.key: term.denied for term in reversed(claim.terms)}  # the first mention counts
        held.append({key for key, is_denied in stance.items() if not is_denied})
        denied.append(stance.keys() - held[-1])
    flipped, both = held[0] & denied[1] | denied[0] & held[1], denied[0] & denied[1]
    shared = len(flipped) + len(both) + len(held[0] & held[1])
    named = {term.key for term in old.terms if term.sort in ("name", "choice", "amount") and not term.in_subject}
    return {
        "flipped": bool(flipped) and not both,
        "share_flipped": len(flipped) / (shared or 1),
        "value_flipped": bool(flipped & named) and not both,
        "crossed": bool(held[0] & denied[1] and denied[0] & held[1]),
        "both_deny": bool(both),
        "one_denies": bool(denied[0]) != bool(denied[1]),
    }


def _swaps_roles(old: Sequence[str], new: Sequence[str]) -> bool:
    """Whether one is the other with two parts exchanged: "A calls B" and "B calls A"."""
    differing = [at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b]
    if len(old) != len(new) or not differing:
        return False
    old, new = (list(words[differing[0] : differing[-1] + 1]) for words in (old, new))
    for first, last in product(_SWAPPED_WORDS, repeat=2):
        between = old[first:-last]
        if between and new == [*old[-last:], *between, *old[:first]]:
            return not _JOINERS.issuperset(between)
    return False
