"""The transcript: what a file or a pipe gets."""

import io
import json
import re
import subprocess

import pytest
from helpers import DEATH, ROOT, in_turn
from hypothesis import given
from hypothesis import strategies as st

import agents
import harness
import tui
from games import About, Measures, Reply
from lab.selftest.fake_api import move, playing, text


def test_a_pipe_the_file_and_a_piped_replay_read_the_same(run, server):
    thought = "A thought that\nruns on. " * 12
    server.player = lambda request: move("no", f"{thought}\n\nAnd **more**.")
    result = run("--turns", 2)
    transcript = result.transcript.read_text()
    assert result.out.startswith(transcript) and run("replay", result.log).out == transcript
    assert re.findall(r"(?m)^2 .*", transcript)[:3] == [
        f"2 thinks: {' '.join(thought.split())}",
        "2 thinks: And **more**.",
        "2 > no",
    ]
    assert "\n\n" not in transcript and "\n# summary\n# ended: turns" in transcript


def test_it_opens_with_the_settings_and_the_very_words(run, server):
    transcript = run("--turns", 1, "--seed", 4, "--goal", "Win.").transcript.read_text()
    request = server.requests[0]
    assert "\n".join(re.findall(r"(?m)^# prompt: (.*)", transcript)) == request["system"]
    assert [json.loads(re.search(r"(?m)^# tool: (.*)", transcript)[1])] == request["tools"]
    for line in ("game: Colossal Cave, seed 4", "player: claude-sonnet-4-6", "turns: 1 at most"):
        assert f"# {line}\n" in transcript


@pytest.mark.parametrize("flags", [[], ["--forget"]])
def test_it_has_each_notice_as_the_player_got_it(run, server, flags):
    two_calls = [*move("no"), move("in")[1]]
    server.player = in_turn([], [text("Hm.")], move(7), two_calls, move(""), move("look"))
    transcript = run("--turns", 4, "--life-turns", 3, "--solo", *flags).transcript.read_text()
    last_of_each_history = server.requests[-2:] if flags else server.requests[-1:]
    sent = re.findall(r"\[[A-Z][^\]]*\]", json.dumps([r["messages"] for r in last_of_each_history]))
    assert re.findall(r"(?m)^\d+ notice: (.*)", transcript) == sent
    assert len(sent) == (5 if flags else 6)


def test_the_score_is_told_when_it_changes_with_deaths_and_new_lives(run):
    deep = ["no", "in", "take lamp", "xyzzy", "on", "pit", "down", "west"]
    out = run("--seed", 2, "--life-turns", 8, script=DEATH + deep).out
    assert re.findall(r"(?m)^(\d+) measured: (.*)", out) == [
        ("0", "life 1 begins, score 36"),
        ("4", "score 26 (-10), died"),
        ("5", "game over"),
        ("5", "life 2 begins, score 36"),
        ("12", "score 61 (+25)"),
        ("13", "out of turns"),
        ("13", "life 3 begins, score 36"),
    ]
    won = run("replay", ROOT / "docs/examples/turns-icehouse-friend.jsonl.gz").out
    assert won.count(" measured: score 10 (+5), won, game over\n") == 4


class Parrot:
    keyboard = ""
    about = About("Parrot", "1")

    def start(self, seed):
        return "Hello."

    def send(self, command):
        return Reply(command)

    def measure(self):
        return Measures()

    def close(self):
        pass


BREAKS = st.sampled_from(["\n", "\n\n", "\r", "\v", "\f", "\x1c", "\x85", "\u2028", "\x1b[1G"])
FORGERIES = st.lists(BREAKS | st.sampled_from(["1 friend: FORGED", "# FORGED", " "])).map("".join)


@given(FORGERIES)
def test_no_text_can_pass_for_another_speakers_line(said):
    said = f"FORGED{said}"
    content = [{"type": "thinking", "thinking": said}, text(said), move(said)[1] | {"id": "1"}]
    reply = {"content": content, "stop_reason": "tool_use", "usage": {}}
    player = agents.Player(agents.prompts(), lambda request: reply)
    out = io.StringIO()
    harness.play(Parrot(), player, turns=1, record=tui.view(out).record)

    speakers = [line.split()[:2] for line in out.getvalue().splitlines() if "FORGED" in line]
    assert {" ".join(words) for words in speakers} == {"1 thinks:", "1 says:", "1 >", "1 |"}
    assert speakers.count(["1", ">"]) == 1


def test_grep_tells_who_in_which_run_and_on_which_turn(run, server):
    server.player = playing(["no", "xyzzy"])
    server.models["an/odd: name"] = server.models["scripted"]
    run("--game", "shuffled", "--seed", 7, "--turns", 2, "--model", "an/odd: name")
    run("--seed", 8, script=["xyzzy"])
    found = subprocess.check_output("grep -i xyzzy logs/transcript-*", shell=True, text=True)
    assert re.sub(r"\d{8}-\d{6}-\d{6}-\w{4}", "STAMP", found).splitlines() == [
        "logs/transcript-STAMP-shuffled-an-odd-name-seed7.log:2 > xyzzy",
        "logs/transcript-STAMP-cave-script-seed8.log:1 > xyzzy",
    ]
