"""--once, --placebo, and --fork with --forget."""

import json

import httpx2
import pytest
from helpers import DEATH, STREAM, read_records, spawn, tamper, write_records

from lab.selftest.fake_api import error, playing, replies_in, text

ONCE = ["--once", "--seed", 2, "--turns", 3, "--label", "a"]


def count_logs(folder):
    return len(list(folder.glob("logs/turns-*")))


def test_once_does_nothing_for_a_finished_run(run, server, tmp_path):
    before = run(*ONCE).log.read_bytes()
    again = run(*ONCE)
    assert (again.status, again.log.read_bytes(), len(server.requests)) == (0, before, 6)
    assert again.log.name in again.out and count_logs(tmp_path) == 1


def test_once_resumes_a_run_that_was_cut_off_and_pays_for_nothing_twice(run, server, tmp_path):
    server.player = lambda r: (
        error(402, "billing_error", "") if replies_in(r) else playing(DEATH)(r)
    )
    assert run(*ONCE).end["reason"] == "api_error"
    server.player = playing(DEATH)
    resumed = run(*ONCE)
    write_records(resumed.log, resumed.records[:-1])
    assert run(*ONCE).end["reason"] == "turns"
    assert (count_logs(tmp_path), len(server.requests)) == (1, 7)
    assert run("audit", "logs").status == 0


def test_once_goes_on_to_a_higher_limit_and_leaves_a_run_that_has_had_its_chance(run, server):
    run(*ONCE, "--max-cost", 0.001)
    assert run(*ONCE).end["turns"] == 3
    assert run(*ONCE, "--turns", 5).end["turns"] == run(*ONCE).end["turns"] == 5
    server.player, server.requests[:] = lambda request: [], []
    assert [run(*ONCE, "--turns", 9).status for _ in range(2)] == [1, 0]
    assert len(server.requests) == 4


@pytest.mark.parametrize(
    "other",
    [
        "--seed 3",
        "--label b",
        "--solo",
        "--forget",
        "--game shuffled",
        "--effort low",
        "--thinking off",
    ],
)
def test_once_takes_other_settings_for_another_run(run, server, tmp_path, other):
    run(*ONCE, "--turns", 1)
    run(*ONCE, "--turns", 1, *other.split())
    assert count_logs(tmp_path) == 2


def test_once_takes_no_fork_that_changed_a_setting_and_needs_a_seed(run, tmp_path):
    log = run(*ONCE, "--life-turns", 1, script=DEATH).log
    run("--fork", log, "--at-turn", 1, "--forget")
    log.unlink()
    run(*ONCE, "--life-turns", 1, script=DEATH)
    assert count_logs(tmp_path) == 2
    assert "--seed" in run("--once", script=DEATH).err


@pytest.mark.slow
def test_once_is_safe_when_jobs_start_together(server, tmp_path):
    jobs = [spawn(tmp_path, *ONCE) for _ in range(4)]
    assert [(job.communicate()[1], job.returncode) for job in jobs] == [("", 0)] * 4
    assert (count_logs(tmp_path), len(server.requests)) == (1, 6)


@pytest.fixture
def donor(run, server):
    server.friend = lambda r: [text(f"Aside {replies_in(r) + 1}.")]
    log = run("--game", "shuffled", "--seed", 1, "--turns", 4, "--log-dir", "donors").log
    server.requests.clear()
    return log


def test_a_placebo_says_another_runs_asides_under_the_real_prompt(run, server, donor):
    prompt = read_records(donor)[0]["prompts"]["player"]
    result = run("--game", "shuffled", "--seed", 2, "--turns", 3, "--placebo", donor)
    assert [turn["aside"] for turn in result.turns] == ["Aside 1.", "Aside 2.", "Aside 3."]
    assert [request["system"] for request in server.requests] == [prompt] * 3
    assert "[Your friend says] Aside 2." in json.dumps(server.requests[2]["messages"][-1])
    donor.unlink()
    assert run("--resume", result.log, "--turns", 4).turns[-1]["aside"] == "Aside 4."
    assert "has 4 asides" in run("--resume", result.log, "--turns", 5).err
    shown = [run(command, result.log) for command in ("replay", "audit", "report")]
    assert all(one.status == 0 and "placebo" in one.out for one in (result, *shown))
    assert "on time" not in result.out


def test_a_placebos_asides_cannot_be_doctored(run, donor):
    result = run("--placebo", donor, script=["no", "in"])
    result.log.write_text(result.log.read_text().replace('"aside": "Aside 2."', '"aside": "Hm."'))
    assert run("audit", result.log).out.startswith("FAILED at turn 2")


def test_a_donor_on_the_same_map_is_warned_of_and_a_short_one_refused(run, server, donor):
    assert "too few" in run("--placebo", donor).err
    same_deal = run("--game", "shuffled", "--seed", 1, "--turns", 1, "--placebo", donor)
    cave = run("--seed", 1, "--turns", 1).log
    same_cave = run("--seed", 2, "--turns", 1, "--placebo", cave)
    assert all("played this same map" in one.out for one in (same_deal, same_cave))
    assert "on time" in run("audit", same_cave.log).out


def test_a_fork_can_seat_a_placebo_or_a_friend_in_its_place(run, server, donor):
    parent = run("--turns", 3).log
    fork = run("--fork", parent, "--at-turn", 1, "--placebo", donor)
    assert [call["turn"] for call in fork.of("call", role="friend")] == [1]
    again = run("--fork", fork.log, "--at-turn", 2, "--friend-model", "claude-haiku-4-5")
    assert json.dumps(server.requests[-1]).count("[Typed]") == 3
    assert (again.end["asides"], run("audit", "logs").status) == (3, 0)


def test_the_same_death_with_and_without_the_memory_of_it(run, server):
    parent = run("--seed", 2, "--turns", 6)
    assert len(server.requests[10]["messages"]) == 11
    assert "This run's: 5." in run("--fork", parent.log, "--at-turn", 4, "--forget").err
    fork = run("--fork", parent.log, "--at-turn", 5, "--forget")
    assert (fork.turns[:5], server.requests[12]) == (parent.turns[:5], server.requests[0])
    assert fork.of("life")[1]["seed"] == parent.of("life")[1]["seed"]
    assert run("--resume", fork.log, "--turns", 7).status == 0
    assert "at each new life after the fork" in run("audit", fork.log).out


def test_once_knows_its_donor_and_goes_on_when_that_has_played_on(run, donor, tmp_path):
    other = run("--game", "shuffled", "--seed", 3, "--turns", 4, "--log-dir", "donors").log
    first = run(*ONCE, "--placebo", donor).log
    assert "Played already" not in run(*ONCE, "--placebo", other).out
    run("--resume", donor, "--turns", 5)
    assert run(*ONCE, "--placebo", donor, "--turns", 5).status == 0
    assert (read_records(first)[-1]["asides"], count_logs(tmp_path)) == (5, 2)
    assert run("audit", "logs").status == 0
    assert "had a placebo itself" in run("--placebo", first, "--turns", 1).err
    assert "would change" in run("--resume", other, "--turns", 5, "--placebo", donor).err


def test_once_gives_a_refused_run_only_the_ending_that_it_lacks(run, server):
    server.player = lambda request: {"content": [], "stop_reason": "refusal"}
    result = run(*ONCE)
    write_records(result.log, result.records[:-1])
    assert ([run(*ONCE).status for _ in range(2)], len(server.requests)) == ([1, 0], 1)


def test_once_looks_in_subfolders_as_report_does(run, server):
    log = run(*ONCE, "--log-dir", "logs/old/batch").log
    again = run(*ONCE)
    assert (log.name in again.out, len(server.requests)) == (True, 6)


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[9:], lambda data: data.replace(b'"life"', b"x")]
)
def test_once_stops_before_paying_at_a_log_that_it_cannot_read(run, server, tmp_path, damage):
    log = run(*ONCE).log
    log.write_bytes(damage(log.read_bytes()))
    again = run(*ONCE)
    assert (again.status, log.name in again.err) == (2, True)
    assert (len(server.requests), count_logs(tmp_path)) == (6, 1)


def test_once_knows_a_run_that_an_earlier_release_played(run, server):
    result = run(*ONCE)
    first, *rest = result.records
    first["about"] |= {"revision": 1, "version": "an older one"}
    first["prompts"]["line_end"] = "\n"
    del first["thinking"], first["friend_endpoint"]
    write_records(result.log, [first | {"format": 2}, *rest])
    assert "Played already" in run(*ONCE).out


def test_once_goes_on_under_a_higher_budget_after_broken_replies_spent_one(run, server, pauses):
    def break_off(response):
        return httpx2.Response(200, headers=STREAM, content=next(response.iter_bytes()))

    tamper(server, break_off)
    assert run(*ONCE, "--max-cost", 0.0001).end["detail"] == "replies that broke off used it up"
    assert "Played already" in run(*ONCE, "--max-cost", 0.0001).out
    assert run(*ONCE, "--max-cost", 1).end["reason"] == "turns"


def test_an_ending_on_standard_error_names_its_log(run, server):
    server.player = lambda request: []
    result = run(*ONCE)
    assert result.err.startswith(f"logs/{result.log.name}: stalled")
