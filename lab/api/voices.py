"""Gives the show a reply's words as they stream in, each in its own voice.

Thinking may come as text between tags. It is told apart here just as `agents.words` does once the
reply is whole.
"""

import re
from collections.abc import Iterable

from agents import THINK_TAG
from harness import Watch

from ..log.records import Role

# Which kinds of words are shown, and in what voice
_VOICES = {
    "player": {"text": "text", "thinking": "thinking"},
    "friend": {"text": "aside"},
}

_START_OF_A_TAG = re.compile(r"</?[a-z]{0,8}\Z", re.IGNORECASE)


class Voices:
    """Of one seat."""

    def __init__(self, role: Role) -> None:
        self._voices = _VOICES[role]
        # Some servers leave out the opening tag, so only the closing one shows that text was
        # thinking. Text is held back until a whole reply has shown that this server does not.
        self._holds_text_back = True

    def show(self, pieces: Iterable[tuple[str, str]], watch: Watch) -> None:
        """Show one reply. Each piece is a kind of words, and some of them."""

        def say(kind: str, words: str) -> None:
            if words and kind in self._voices:
                watch(self._voices[kind], words)

        tags = _Tags(self._holds_text_back)
        for kind, words in pieces:
            if kind == "text":
                for part in tags.add(words):
                    say(*part)
            else:
                say(kind, words)
        say(*tags.rest())
        self._holds_text_back = tags.lacked_an_opening


class _Tags:
    """Splits one reply's text into text and thinking, wherever its pieces were cut."""

    def __init__(self, holds_text_back: bool) -> None:
        self._holds_text_back = holds_text_back
        self._kind = "text"  # of the words since the last tag
        self._waiting = ""  # words whose kind is not sure yet
        self.lacked_an_opening = False

    def add(self, words: str) -> Iterable[tuple[str, str]]:
        """The words whose kind is now known."""
        self._waiting += words
        while ">" in words and (tag := THINK_TAG.search(self._waiting)):
            closes = "/" in tag[0]
            if closes and self._kind == "text":
                self.lacked_an_opening = True
            yield "thinking" if closes else self._kind, self._waiting[: tag.start()]
            self._waiting = self._waiting[tag.end() :]
            self._kind = "text" if closes else "thinking"

        if self._kind == "text" and self._holds_text_back:
            return
        unfinished = _START_OF_A_TAG.search(self._waiting)
        end = unfinished.start() if unfinished else len(self._waiting)
        yield self._kind, self._waiting[:end]
        self._waiting = self._waiting[end:]

    def rest(self) -> tuple[str, str]:
        """What is left when the reply ends."""
        return self._kind, self._waiting
