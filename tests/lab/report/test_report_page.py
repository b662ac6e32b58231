"""The pages that the report writes."""

import errno
import os
import re
import shutil
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from helpers import DEATH, LOGS, spawn
from report_helpers import (
    DEEP,
    Page,
    arm,
    edit,
    example,
    made_up,
    with_settings,
)

from lab.log import reader
from lab.selftest.fake_api import move, text

slow = pytest.mark.slow


def dead_links(path):
    page = Page(path)
    targets = {*page.values("href", "src")} - {f"#{name}" for name in page.values("id")}
    return {target for target in targets if not (Path(path).parent / unquote(target)).is_file()}


def test_the_pages_are_self_contained_and_keep_text_as_text(run, server):
    nasty = '</pre></title><script>alert(1)</script><img src="x">'
    server.player = lambda request: [text(nasty), *move(nasty, nasty)]
    server.friend = lambda request: [text(nasty)]
    log = run("--turns", 3, "--label", nasty, "--goal", nasty).log
    edit(log, with_settings(label="\x1b[2J\ud800\uffff&"), to="odd")
    out = run("report", "logs", "--html", "a #1.html").out
    assert nasty in out and "\x1b" not in out
    many = Page("a #1.html")
    effects, svg, *runs = map(unquote, many.values("href", "src"))
    for page in (many, Page(effects), Page(svg), *map(Page, runs)):
        assert not {"script", "img", "link"} & set(page.tags) and "\x1b" not in page.text
    one = Page(runs[0])
    assert one.text.count(nasty) >= 12 and nasty in many.text
    assert one.tags.count("details") == 3
    assert not dead_links(runs[0])
    assert "Points" in {*ElementTree.parse(effects).getroot().itertext()}
    chart = ElementTree.parse(svg).getroot()
    assert chart.tag == "{http://www.w3.org/2000/svg}svg" and not Page(svg).values("class")
    assert {"Turn", "Mean gain (points)"} <= {*chart.itertext()}
    assert len({*Page(svg).values("stroke-dasharray")}) == 2


def test_a_page_lists_its_moments_and_links_its_turns(run):
    log = run("--seed", 2, "--turns", 3, script=DEATH + DEEP).log
    run("--resume", log, "--turns", 14)
    edit(
        log, lambda r: r | {"flags": ["cheat"]} if (r["type"], r.get("turn")) == ("turn", 13) else r
    )
    run("report", "--html", "page.html")
    source = Path("page.html").read_text()
    first = re.search('<ol class="moments">.*?</ol>', source, re.DOTALL)[0]
    links = ElementTree.fromstring(first).iter("a")
    assert [(link.get("href"), "".join(link.itertext())) for link in links] == [
        ("#turn-3", "turn 3 xyzzy, in the player's command"),
        ("#turn-4", "turn 4 death: Awkward Canyon (12)"),
        ("#life-2", "life 2 a new life"),
        ("#turn-12", "turn 12 +25 down"),
        ("#turn-13", "turn 13 flagged cheat"),
    ]
    assert not re.search(r"\bturn \d", re.sub("(?s)<a .*?</a>|<svg.*?</svg>", "", source))
    assert sorted(os.listdir()) == ["logs", "page.html", "page.html-files", "script.txt"]


def test_no_log_is_ever_written_over(run):
    log = arm(run, "a", {1: ["no"], 2: ["no"]}).log
    whole = log.read_bytes()
    Path("page.html-files").mkdir()
    Path("link.html").symlink_to(log)
    its_page = f"page.html-files/{log.stem}.html"
    copies = [shutil.copy(log, name) for name in ("renamed.html", its_page)]
    for target in (log, "link.html", "renamed.html", "page.html", "turns-new.jsonl.gz"):
        result = run("report", "logs", "--html", target)
        assert (result.status, "--html would write" in result.err) == (2, True)
    assert {Path(path).read_bytes() for path in (log, *copies)} == {whole}
    os.mkfifo("pipe")
    for target in ("logs", "pipe", "nowhere/page.html"):
        assert "Name a file in a folder" in run("report", "--html", target).err


@pytest.mark.parametrize(
    "name", ["notes.txt", "page.html", "page.html-files/mean-gain-by-turn-colossal-cave.svg"]
)
@pytest.mark.parametrize(
    "content",
    [b"my notes", b"\xff\0", b"<!doctype html><title>honest-adventure</title>", b"<svg >"],
)
def test_a_file_of_the_user_s_is_never_replaced(run, name, content):
    for seed in (1, 2):
        made_up(seed, 5)
    Path("page.html-files").mkdir()
    Path(name).write_bytes(content)
    result = run("report", "logs", "--html", name.partition("-files")[0])
    assert (result.status, Path(name).read_bytes()) == (2, content)
    assert f"over {name}, which is no" in result.err and "another name" in result.err


def test_an_earlier_page_or_an_empty_file_is_replaced(run):
    Path("page").touch()
    for count in (1, 2, 3):
        made_up(count, 5)
        assert run("report", "logs", "--html", "page").status == 0
    assert "3 runs" in Page("page").text


@pytest.mark.parametrize("number", [errno.EROFS, errno.EACCES])
@pytest.mark.parametrize("runs", [1, 2])
def test_a_read_only_folder_is_named_with_the_cure(run, monkeypatch, runs, number):
    def refuse(path, *args, **options):
        raise OSError(number, os.strerror(number), path)

    for seed in range(runs):
        made_up(seed, 5)
    Path("shared").mkdir()
    for change in ("write_text", "mkdir", "unlink"):
        monkeypatch.setattr(Path, change, refuse)
    result = run("report", "logs", "--html", "shared/page.html")
    assert result.status == 2 and "cannot write shared/page.html" in result.err
    assert "a folder that you can write to" in result.err and ".part" not in result.err


@pytest.mark.parametrize("room", range(4))
def test_a_full_disk_cuts_no_file(run, monkeypatch, room):
    def files():
        return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}

    def filling(path, text, **options):
        if next(writes) < room:
            return path.write_bytes(text.encode())
        path.write_bytes(text.encode()[:99])
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    edit(run(script=["no"]).log, with_settings(seed=1), to="twin")
    run("report", "logs", "--html", "page.html")
    before, writes = files(), iter(range(9))
    monkeypatch.setattr(Path, "write_text", filling)
    result = run("report", "logs", "--html", "page.html")
    assert (result.status, "No space left" in result.err, files()) == (1, True, before)


@slow
@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_closed_pipe_gives_141(tmp_path, flags):
    reading, writing = os.pipe()
    os.close(reading)
    process = spawn(tmp_path, "report", LOGS / "turns-format-1.jsonl", *flags, stdout=writing)
    os.close(writing)
    assert (process.communicate()[1], process.returncode) == ("", 141)


def test_the_transcript_names_places_and_styles_a_model_s_markdown_alone(run, server):
    markdown = "**bold** *slanted* `code` [link](http://x) ![i](y)\n<b>tag</b>"
    server.player = lambda request: [*move("no", markdown), text(markdown)]
    server.friend = lambda request: [text(markdown)]
    log = run("--turns", 1).log
    edit(log, lambda record: record | {"screen": markdown} if "screen" in record else record)
    run("report", "--html", "page.html")
    transcript = Path("page.html").read_text().partition("<main")[2]
    styled = "<b>bold</b> <i>slanted</i> <code>code</code> [link](http://x) ![i](y)\n&lt;b&gt;tag"
    assert transcript.count(styled) == 3  # the thinking, the prose and the aside
    assert transcript.count("**bold** *slanted* `code`") == 2  # the screens
    assert "<details open>" in transcript and "End of Road (1) · score 36" in transcript


def test_the_page_has_the_map_and_the_prompts(run):
    run("report", example("shuffled-22-friend"), "--html", "page.html")
    source = Path("page.html").read_text()
    (mapping,) = [part for part in source.split("<section") if "<h2>Mapping" in part]
    assert "<svg" in mapping and 'href="#turn-125"' in mapping
    prompts = reader.read(example("shuffled-22-friend")).run["prompts"]
    page = Page("page.html")
    assert prompts["player"] in page.text and prompts["friend"] in page.text
    assert not dead_links("page.html")
