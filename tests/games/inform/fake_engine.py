"""A fake engine: `fake_engine.py PLAN STORY [SEED]`, where PLAN is a JSON list of answers.

Each event read gets the next answer. An object is sent as JSON and a string is run as Python,
with `event`, `say` and `prompt` at hand.
"""

import json
import os
import sys
import time
from pathlib import Path


def say(update):
    print(json.dumps(update), flush=True)


def prompt(text):
    content = [{"id": 1, "text": [{"content": ["normal", line]} for line in text.split("\n")]}]
    windows = [{"id": 1, "type": "buffer"}]
    wanted = [{"id": 1, "type": "line", "maxlen": 80}]
    say({"type": "update", "gen": 1, "windows": windows, "content": content, "input": wanted})


names = {"json": json, "os": os, "sys": sys, "time": time, "say": say, "prompt": prompt}
for answer in json.loads(Path(sys.argv[1]).read_text()):
    event = json.loads(sys.stdin.readline())
    if isinstance(answer, str):
        exec(answer, names | {"event": event})
    else:
        say(answer)
