"""--life-turns, by itself and with each flag that it meets."""

import pytest
from helpers import DEATH, write_records

import harness
from games.cave import Cave
from lab.selftest.fake_api import playing


def endings(result):
    return [(t["life"], t["game_over"], t["out_of_turns"]) for t in result.turns]


def test_the_game_starts_again_with_the_usual_notice_and_nobody_is_told_why(run, server):
    server.player = playing(["no", "in"])
    result = run("--seed", 2, "--turns", 4, "--life-turns", 2)
    limited, server.requests[:] = list(server.requests), []
    run("--seed", 2, "--turns", 2)

    assert limited[:4] == server.requests
    texts = [block["text"] for block in limited[4]["messages"][-1]["content"][0]["content"]]
    assert texts[2:] == ["[The game has started again.]\n", result.of("life")[1]["screen"]]
    assert endings(result) == [
        (1, False, False),
        (1, False, True),
        (2, False, False),
        (2, False, True),
    ]
    assert result.out.count("out of turns") == 2
    assert "died" not in result.out and "game over" not in result.out


def test_a_life_that_ends_by_itself_starts_the_count_again(run):
    result = run("--seed", 2, "--life-turns", 5, script=[*DEATH, "no", *["look"] * 5])
    assert [t["turn"] for t in result.turns if t["game_over"]] == [5]
    assert [t["turn"] for t in result.turns if t["out_of_turns"]] == [10]


def test_with_no_restart_the_run_ends_with_the_life(run):
    result = run("--life-turns", 2, "--no-restart", script=DEATH)
    assert (result.status, result.end["reason"], result.end["turns"]) == (0, "life_turns", 2)
    assert "ended for good" in run("--resume", result.log).err
    assert run("audit", result.log).status == 0


@pytest.mark.parametrize("cut", [2, 3])
def test_a_resume_keeps_the_count(run, server, cut):
    flags = ["--seed", 2, "--life-turns", 3, "--forget"]
    whole, requests = run(*flags, "--turns", 7), list(server.requests)
    server.requests.clear()
    resumed = run("--resume", run(*flags, "--turns", cut).log, "--turns", 7)
    assert (endings(resumed), server.requests) == (endings(whole), requests)
    assert requests[6] == requests[0]
    assert run("audit", resumed.log).status == 0
    assert "would change" in run("--resume", resumed.log, "--turns", 8, "--life-turns", 4).err


def test_a_fork_may_start_to_forget_where_a_life_ran_out(run, server):
    parent = run("--turns", 4, "--life-turns", 2).log
    assert "This run's: 2, 4." in run("--fork", parent, "--at-turn", 3, "--forget").err
    fork = run("--fork", parent, "--at-turn", 2, "--forget")
    assert (server.requests[8], fork.end["lives"]) == (server.requests[0], 2)
    assert run("audit", fork.log).status == 0


def test_once_takes_another_length_for_another_run(run):
    for length, is_played in [(2, False), (3, False), (2, True)]:
        result = run("--once", "--seed", 1, "--life-turns", length, script=DEATH)
        assert ("Played already" in result.out) == is_played


def test_an_audit_holds_a_log_to_its_limit(run):
    result = run("--life-turns", 2, script=DEATH)
    first, *rest = result.records
    write_records(result.log, [first | {"life_turns": 3}, *rest])
    assert run("audit", result.log).out.startswith("FAILED at turn 2: 'out_of_turns'")


def test_a_run_that_had_nothing_to_forget_says_so(run):
    def said(*flags):
        return " ".join(run("--forget", *flags, script=["no"] * 3).out.replace("│", "").split())

    assert "forgot nothing, as there was no second life. Give --life-turns" in said()
    assert "forgot nothing" not in said("--life-turns", 2)


def test_a_life_of_no_turns_is_refused(run):
    assert run("--life-turns", 0, script=DEATH).status == 2
    with pytest.raises(ValueError, match="life_turns"):
        harness.play(Cave(), None, life_turns=0)


@pytest.mark.parametrize("arm", [[], ["--forget"]])
def test_only_the_limit_on_a_life_decides_whether_a_save_outlasts_it(run, arm):
    script = ["no", "save foo", "quit", "y"] * 2
    assert "GAME SAVED" in run("--life-turns", 9, *arm, script=script).turns[5]["screen"]
    assert "I REFUSE" in run(*arm, script=script).turns[5]["screen"]
