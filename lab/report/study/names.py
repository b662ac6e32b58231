"""Names an arm, or some arms together, by what sets it apart from the others."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

from ...log.records import LoggedAbout
from .arms import SHORT_HASH, Arm, what_varies

_Traits = dict[str, str]  # some or all of an arm's `traits`

_TOLD_WHEREVER_THEY_VARY = ("model", "game", "friend")


def of_arms(arms: Collection[Arm]) -> dict[Arm, str]:
    """A name of its own for each arm."""
    with_label = defaultdict(list)
    for arm in arms:
        with_label[arm.label].append(arm)

    found = {}
    for label, alike in with_label.items():
        varying = what_varies(alike if label else arms)  # a label tells its arms from the rest
        to_keep = [setting for setting in _TOLD_WHEREVER_THEY_VARY if setting in varying]
        for arm in alike:
            others = [other for other in alike if other != arm]
            words = [label, *_fewest(arm.traits, others, to_keep).values()]
            found[arm] = ", ".join(filter(None, words)) or arm.model

    taken = {name for arm, name in found.items() if arm.label}
    for arm in with_label.get(None, []):
        if found[arm] in taken:
            found[arm] += ", no label"
    return found


def of_stories(games: Iterable[LoggedAbout]) -> dict[str, str]:
    """A name of its own for each story, under its hash. Two files may have one name."""
    titles = {}
    for about in sorted(games, key=lambda about: about["title"], reverse=True):
        if about["sha256"]:
            titles[about["sha256"]] = about["title"]

    uses = Counter(titles.values())
    for story, title in titles.items():
        if uses[title] > 1:
            titles[story] = f"{title} ({story[:SHORT_HASH]})"
    return titles


def of_a_part(part: set[Arm], whole: Collection[Arm], name_of: dict[Arm, str]) -> str | None:
    """Such as "only cave", or "without cave, solo". None if the part is the whole."""
    others = [arm for arm in whole if arm not in part]
    if not others:
        return None

    shared = _shared_traits(part)
    if any(_has(arm, shared) for arm in others):
        return "without " + "; ".join(name_of[arm] for arm in others)
    return "only " + ", ".join(_fewest(shared, others).values())


def _shared_traits(arms: Iterable[Arm]) -> _Traits:
    seen = defaultdict(set)
    for arm in sorted(arms, key=lambda arm: -len(arm.traits)):  # to keep their order
        for setting, words in arm.traits.items():
            seen[setting].add(words)
    return {setting: words.pop() for setting, words in seen.items() if len(words) == 1}


def _has(arm: Arm, traits: _Traits) -> bool:
    """A setting that does not apply to an arm, like a script's effort, does not set it apart."""
    return all(arm.traits.get(setting, words) == words for setting, words in traits.items())


def _fewest(traits: _Traits, others: list[Arm], to_keep: Collection[str] = ()) -> _Traits:
    """Drop each trait, from the least telling, for as long as no other arm has all the rest."""
    for setting in reversed(list(traits)):
        rest = {name: words for name, words in traits.items() if name != setting}
        if setting not in to_keep and not any(_has(arm, rest) for arm in others):
            traits = rest
    return traits
