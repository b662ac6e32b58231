"""The other tests lean on the fake API being strict, so that is tested here."""

import anthropic
import pytest

from lab.selftest.fake_api import FakeApi, playing, text


def ask(client, messages, **options):
    fixed = {"model": "claude-sonnet-4-6", "max_tokens": 9, "tools": [], "system": "s"}
    with client.messages.stream(messages=messages, **fixed | options) as stream:
        return stream.get_final_message().to_dict()


def user(*blocks):
    return {"role": "user", "content": list(blocks)}


def test_it_rejects_what_the_api_rejects():
    client = FakeApi(playing(["no"])).client()
    opening = user(text("screen"))
    thought, call = ask(client, [opening])["content"]
    said = {"role": "assistant", "content": [thought, call]}
    result = {"type": "tool_result", "tool_use_id": call["id"], "content": [text("ok")]}
    assert ask(client, [opening, said, user(result)])["stop_reason"] == "tool_use"
    edited = said | {"content": [thought | {"thinking": "other"}, call]}
    for messages, options, complaint in [
        ([opening, said], {}, "the last must be"),
        ([opening, said, user(text("hi"), result)], {}, "needs its tool_result"),
        ([user(result)], {}, "needs its tool_result"),
        ([opening, said, user(result | {"content": [text(" ")]})], {}, "blank"),
        ([user()], {}, "empty"),
        ([opening, edited, user(result)], {}, "modified"),
        ([opening, said, user(result)], {"system": "other"}, "different conversation"),
        ([opening], {"model": "claude-haiku-4-5", "thinking": {"type": "adaptive"}}, "adaptive"),
        ([opening], {"extra_body": {"temperature": 1}}, "temperature"),
    ]:
        with pytest.raises(anthropic.BadRequestError, match=complaint):
            ask(client, messages, **options)


def test_only_a_long_marked_unchanged_recent_prefix_is_read_from_the_cache():
    def second_read(first, second, **options):
        client = FakeApi(playing(["no"])).client()
        ask(client, [user(*map(text, first))], **options)
        usage = ask(client, [user(*map(text, second))], **options)["usage"]
        return usage.get("cache_read_input_tokens", 0)

    long, marked = "x" * 8000, {"cache_control": {"type": "ephemeral"}}
    assert second_read([long], [long, "more"], **marked) > 2000
    assert second_read([long], [long, "more"]) == 0
    assert second_read(["short"], ["short", "more"], **marked) == 0
    assert second_read([long], [long + "!", "more"], **marked) == 0
    assert second_read([long], [long, *["more"] * 20], **marked) == 0
