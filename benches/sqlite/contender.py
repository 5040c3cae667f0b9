"""SQLite's FTS5 in the comparison, for durable commits only. The protocol is described in contender/src/lib.rs."""

import itertools
import json
import sqlite3
import sys
import time
from pathlib import Path


def create(folder: Path) -> sqlite3.Connection:
    """Uses the write-ahead log, synced at every commit: SQLite's quickest setting that survives a power cut."""
    folder.mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(folder / "index.db")
    database.execute("PRAGMA journal_mode = WAL")
    database.execute("PRAGMA synchronous = FULL")
    database.execute("CREATE VIRTUAL TABLE passages USING fts5(id UNINDEXED, text)")
    return database


def load(corpus: Path, limit: int, step: int) -> list[tuple[int, str, str]]:
    with corpus.open(encoding="utf-8") as lines:
        passages = map(json.loads, itertools.islice(lines, 0, limit * step, step))
        return [(row, passage["id"], passage["text"]) for row, passage in enumerate(passages)]


def main() -> None:
    database = sqlite3.connect(":memory:")
    loaded: list[tuple[int, str, str]] = []
    for line in sys.stdin:
        answer = 0
        match line.rstrip("\n").split("\t"):
            case ["CLOCK"]:
                answer = time.process_time_ns()
            case ["WRITE", folder, *_]:
                database = create(Path(folder))
            case ["LOAD", corpus, limit, step]:
                loaded = load(Path(corpus), int(limit), int(step))
                answer = len(loaded)
            case ["REPLACE", "1"]:
                for row in loaded:
                    with database:
                        database.execute("INSERT OR REPLACE INTO passages(rowid, id, text) VALUES (?, ?, ?)", row)
                answer = len(loaded)
            case ["CLOSE"]:
                database.close()
            case _:
                sys.exit(f"unknown request {line!r}")
        print(answer, flush=True)


if __name__ == "__main__":
    main()
