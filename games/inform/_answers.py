"""What a story's stock answers tell of a command. An answer in its own words tells nothing.

The wording is that of the Inform 6 library, Inform 7's Standard Rules, Infocom and TextWorld.
"""

import re
from typing import NamedTuple

# Short ways to write what varies in an answer. A `…` is the name of a thing.
_SHORTHAND = {
    "IT_IS": "THING(?:'s|'re| is| are)",
    "THING": "(?:That|It|He|She|Those|They|The …)",
    "YOU_ARE_NOT": "(?:[Yy]ou aren't|[Yy]ou're not|[Yy]ou are not)",
    "YOU_WOULD": "(?:[Yy]ou'll|[Yy]ou will|[Yy]ou would)",
    "…": r"[^.!?,\n]+",
}


def _any_of(*answers: str) -> str:
    pattern = "|".join(answers)
    for short, long in _SHORTHAND.items():
        pattern = pattern.replace(short, long)
    return f"(?:{pattern})"


# The parser could not make a command of the words. Infocom's may say so in brackets.
_NOT_UNDERSTOOD = re.compile(
    r"^\[?"
    + _any_of(
        "That's not a verb I recogni[sz]e",
        "I didn't understand",
        "I only understood you as far",
        "I beg your pardon",
        "You seem to (want to talk|have said too little)",
        "You can(not|'t| only) use multiple ",
        "You can't begin with a comma",
        "You excepted something not included",
        "You (must|may not) (name|supply) an? (second )?(object|noun)",
        "That noun did not make sense",
        "To talk to someone, try",
        "To repeat a command like",
        "I don't know the word",
        "You used the word",
        "That sentence isn't one I recognize",
        "There was no verb in that sentence",
        "There seems to be a noun missing",
        "There were too many nouns",
        "I couldn't find (a verb|enough nouns)",
    ),
    re.MULTILINE,
)
# Inform says the first both of a word that it does not know, and of a thing that is elsewhere.
_MAYBE_UNDERSTOOD = re.compile(
    _any_of(
        "You can't see any such thing",
        "That's not something you need to refer to",
        "(I'm not sure|I don't see|It's not clear) what … refer",
    )
)
# The command made sense, but cannot be done.
_REFUSED = re.compile(
    _any_of(
        # Moving
        "You can't go ",
        "You can't,? since ",
        "You can't get (into|out of) the closed ",
        "You can only get into something free-standing",
        "(First )?YOU_WOULD (first )?have to (get off|get out of|close|say which) ",
        "But (YOU_ARE_NOT|you're already|you are already) (in|on) ",
        "You have to (open|unlock) the … first",
        # Finding
        "You can't see (any |that|inside, since|[\"'])",
        "You can't reach ",
        "Those things aren't here",
        "(THING (isn't|aren't)|IT_IS not) (available|open)[.]",
        "(There are none at all|(None|Only …) of those (is|are)) available",
        "There (is nothing|isn't anything) to [a-z]+[.!]",
        "Nothing to do[.!]",
        "But it's dark[.]",
        "It's too dark to see[.!]",
        "You must name something more substantial",
        # Holding
        "(But )?YOU_ARE_NOT (holding|wearing) th",
        "You need to be holding ",
        "You need to take … (first|before)",
        "You (already have|haven't got|don't have) th",
        "You('re| are) (carrying too many things|already wearing|always self-possessed)",
        "You lack the (dexterity|nerve when)",
        "IT_IS (hardly portable|plainly inedible|fixed in place|(un)?locked at the moment)[.]",
        "IT_IS already (here|open|closed|on|off|chopped|sliced|diced)[.!]",
        "THING seems? to (belong to|be a part of) ",
        "I don't suppose … would care for that",
        "But … (isn't|aren't) there now",
        "There is no more room (in|on) ",
        # Using
        "(IT_IS not|THING (isn't|aren't)) something you can ",
        "THING (seems? to be locked|can't contain things)",
        "THING (doesn't|don't) seem to (fit|be something)",
        "(No, y|Y)ou can't (usefully )?[a-z]+ (that|those)( on| off| to anything)?[.!]",
        "You can't (open|close|eat|wear|move|talk to) the ",
        "[Yy]ou can't put something (inside|on top of) itself",
        "You can't (be serious|do that)",
        "You cannot (carry|drink) ",
        "You (can only do that|can hardly repeat that|are unable to)",
        "Can only (cook|cut|prepare) ",
        # Verbs that do nothing until an author gives them a use
        "(This dangerous act|(Cutting|Climbing|Digging|Jumping|Putting)( …)?) would achieve ",
        "You (would )?achieve nothing by this",
        "(I don't think much|Little) is to be achieved by that",
        "Violence isn't the answer",
        "There's (nothing suitable to drink|nothing sensible to swing|not enough water to swim)",
        "That would be less than courteous",
        "You decide that's not such a good idea",
        "There isn't anything obvious with which to fill",
        "That really wouldn't serve any purpose",
        "(That seems unnecessary|Futile|Nothing is on sale|Keep your mind on the game)[.]",
        "YOU_ARE_NOT feeling especially drowsy",
        "… (might not (like|appreciate) that|(has|have) better things to do)[.]",
    )
)
_DONE = re.compile(r"(Taken|Dropped|Removed|Opened|Closed|Done)\.")
_PARSERS_REMARKS = re.compile(r"^(\s*\(.*\)\n)*\s*")  # like "(first taking the key)"


class Verdict(NamedTuple):
    understood: bool | None
    failed: bool | None


def stock_verdict(prose: str) -> Verdict | None:
    """What the story's answer says of the command, if it is a stock answer."""
    if _NOT_UNDERSTOOD.search(prose):
        return Verdict(understood=False, failed=True)

    answer = _PARSERS_REMARKS.sub("", prose)
    if _MAYBE_UNDERSTOOD.match(answer):
        return Verdict(understood=None, failed=True)
    if _REFUSED.match(answer):
        return Verdict(understood=True, failed=True)
    if _DONE.match(answer):
        return Verdict(understood=True, failed=False)
    return None
