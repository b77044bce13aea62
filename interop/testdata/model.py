"""The scripted model: it records each conversation, and gives the next of replies.json."""

import json
from pathlib import Path


async def chat(messages: list[dict[str, str]]) -> str:
    turn = len(messages) // 2
    with open("conversations.jsonl", "a") as record:
        print(json.dumps(messages), file=record)
    return json.loads(Path("replies.json").read_text())[turn]
