#!/usr/bin/env python3
"""Times CastCalls and CheckCalls beside JSON.parse and warm Ajv, on real models' turns with two calls, against 30 tools.

usage: calls.py FOLDER

FOLDER is as for real_calls.py. Each turn is timed as its calls' arguments, as a whole Chat Completions response,
and, for us alone, as the text that the model wrote. The turns are then given a source file each,
as a coding agent's have. Figures are the best of 15 rounds that take turns, in microseconds for a turn.
"""

import gzip
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import node_deps

Json = dict[str, Any]
TOOLS, ROUNDS = 30, 15


def response_of(row: Json) -> Json:
    calls = [
        {"id": f"call_{i}", "type": "function", "function": {"name": call["name"], "arguments": json.dumps(call["arguments"])}}
        for i, call in enumerate(row["calls"])
    ]
    choice = {"index": 0, "message": {"role": "assistant", "content": None, "tool_calls": calls}, "finish_reason": "tool_calls"}
    usage = {"prompt_tokens": 900, "completion_tokens": 60, "total_tokens": 960}
    return {"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice], "usage": usage}


def workload(folder: Path) -> Json:
    """Takes the first turns whose calls name new tools, and keep to JSON's types, until there are 30 tools."""
    tools: dict[str, Json] = {}
    turns = []
    for line in gzip.decompress((folder / "calls.jsonl.gz").read_bytes()).splitlines():
        row = json.loads(line)
        names = {call["name"] for call in row.get("calls", [])}
        called = {tool["name"]: tool for tool in row["tools"] if tool["name"] in names}
        is_new = len(called) == len(names) and not names & tools.keys() and len(tools) + len(names) <= TOOLS
        if is_new and len(row.get("calls", [])) == 2 and "/parallel" in row["id"] and "Llama" not in row["id"]:
            tools |= called
            turns.append(row)
    return {
        "tools": list(tools.values()),
        "responses": [response_of(row) for row in turns],
        "texts": [row["text"] for row in turns],
    }


def with_code(turns: Json) -> Json:
    """Makes each turn's calls write a file of Python's standard library and read it back."""
    text = {"type": "string"}
    write = {
        "name": "write",
        "parameters": {"type": "object", "properties": {"path": text, "content": text}, "required": ["path", "content"]},
    }
    read = {"name": "read", "parameters": {"type": "object", "properties": {"path": text}, "required": ["path"]}}
    files = [path for path in sorted(Path(json.__file__).parents[1].glob("*.py")) if path.stat().st_size < 8000]
    calls = [
        [
            {"name": "write", "arguments": {"path": path.name, "content": path.read_text()}},
            {"name": "read", "arguments": {"path": path.name}},
        ]
        for path in files
    ]
    texts = ["".join(f"<tool_call>{json.dumps(call)}</tool_call>" for call in pair) for pair in calls]
    return {
        "tools": [*turns["tools"][2:], write, read],
        "responses": [response_of({"calls": pair}) for pair in calls],
        "texts": texts,
    }


def race(turns: Json) -> None:
    peer = node_deps.install(Path(__file__).with_name("peer_calls.mjs"))
    ours: dict[str, float] = {}
    theirs: dict[str, float] = {}
    with tempfile.TemporaryDirectory() as folder:
        file, program = Path(folder, "turns.json"), Path(folder, "extract.test")
        file.write_text(json.dumps(turns, separators=(",", ":")))
        subprocess.check_call(["go", "test", "-c", "-o", program, "./extract"], cwd=Path(__file__).parents[1])
        benchmark = [str(program), "-test.run", "^$", "-test.bench", "Calls", "-test.cpu", "1", "-test.benchtime", "0.1s"]
        for _ in range(ROUNDS):
            report = subprocess.check_output(benchmark, env={**os.environ, "AGENTCAST_TURNS": str(file)}, text=True)
            for way, nanoseconds in re.findall(r"BenchmarkCalls/([\w/]+)\s+\d+\s+([\d.]+)", report):
                ours[way] = min(ours.get(way, 1e9), float(nanoseconds) / 1000)
            for way, microseconds in json.loads(subprocess.check_output(["node", peer, file])).items():
                theirs[way] = min(theirs.get(way, 1e9), microseconds)
    print(f"{len(turns['texts'])} turns, {len(turns['tools'])} tools")
    for way in ("arguments", "response", "text"):
        peers = f"; JSON.parse and Ajv {theirs[way]:.2f}" if way in theirs else ""
        print(f"{way}: CastCalls {ours[way + '/cast']:.2f}; CheckCalls {ours[way + '/check']:.2f}{peers}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    real = workload(Path(sys.argv[1]))
    race(real)
    race(with_code(real))
