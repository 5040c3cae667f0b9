#!/usr/bin/env python3
"""Measures Trommel's classifiers, scikit-learn, fastText and Lucene in one run, and prints Markdown tables.

Each SET is a folder with train.jsonl and test.jsonl, plain or with .zst added. A line has a label, a text and perhaps
a title. The peers get the title and the text joined. Everything runs on one thread, from raw text, and is timed in CPU
seconds. Lucene answers only as much of a test file as it can in --seconds, so shuffle the file.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean, geometric_mean
from typing import Any

import fasttext
import zstandard
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
# The quickest of several runs counts, as in speed.rs.
MOST_RUNS = 5
SECONDS_PER_SYSTEM = 3.0
LUCENE_MODULES = ("core", "classification", "queries", "grouping", "sandbox")
WORDS = re.compile(r"[^\W_]+")
WORDS_AND_PUNCTUATION = re.compile(r"\w+|[^\w\s]")

Row = dict[str, str]
Predict = Callable[[list[str]], list[str]]
Fit = Callable[[list[str], list[str]], Predict]


@dataclass
class Measurement:
    """One system on one set. The answers may cover only the start of the test file."""

    system: str
    train_seconds: float
    classify_seconds: float
    answers: list[str]
    calibration_error: float | None = None

    def rate(self) -> float:
        return len(self.answers) / self.classify_seconds

    def accuracy(self, test: list[Row]) -> float:
        return 100 * fmean(answer == row["label"] for answer, row in zip(self.answers, test, strict=False))


def load(folder: Path, part: str) -> list[Row]:
    path = folder / f"{part}.jsonl"
    with path.open("rb") if path.exists() else zstandard.open(f"{path}.zst", "rb") as file:
        return [json.loads(line) for line in file.read().splitlines() if line]


def joined(row: Row) -> str:
    return f"{row['title']}\n{row['text']}" if row.get("title") else row["text"]


def fit_scikit_learn(longest_gram: int, model: Callable[[], Any], texts: list[str], labels: list[str]) -> Predict:
    pipeline = make_pipeline(TfidfVectorizer(sublinear_tf=True, ngram_range=(1, longest_gram)), model())
    predict: Predict = pipeline.fit(texts, labels).predict
    return predict


def fit_fasttext(longest_gram: int, token: re.Pattern[str], texts: list[str], labels: list[str]) -> Predict:
    def prepare(text: str) -> str:
        return " ".join(token.findall(text.lower()))

    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        file.writelines(f"__label__{label} {prepare(text)}\n" for label, text in zip(labels, texts, strict=True))
        file.flush()
        model = fasttext.train_supervised(
            file.name, epoch=50, lr=1.0, dim=32, wordNgrams=longest_gram, bucket=1_000_000, thread=1, verbose=0
        )
    return lambda batch: [best[0].removeprefix("__label__") for best in model.predict(list(map(prepare, batch)))[0]]


PYTHON_PEERS: dict[str, Fit] = {
    "LinearSVC 1-gram": partial(fit_scikit_learn, 1, partial(LinearSVC, random_state=0)),
    "LinearSVC 1+2-gram": partial(fit_scikit_learn, 2, partial(LinearSVC, random_state=0)),
    "MultinomialNB": partial(fit_scikit_learn, 1, partial(MultinomialNB, alpha=0.1)),
    "fastText 1-gram": partial(fit_fasttext, 1, WORDS_AND_PUNCTUATION),
    "fastText 1-gram, no punctuation": partial(fit_fasttext, 1, WORDS),
    "fastText 1+2-gram": partial(fit_fasttext, 2, WORDS_AND_PUNCTUATION),
}


def run_python_peers(train: list[Row], test: list[Row]) -> Iterator[Measurement]:
    """They classify the whole test file in one batch, which is their quickest way."""
    texts, labels, inputs = list(map(joined, train)), [row["label"] for row in train], list(map(joined, test))
    for name, fit in PYTHON_PEERS.items():
        runs: list[tuple[float, float]] = []
        while len(runs) < MOST_RUNS and sum(map(sum, runs)) < SECONDS_PER_SYSTEM:
            start = time.process_time()
            predict = fit(texts, labels)
            trained = time.process_time()
            answers = predict(inputs)
            runs.append((trained - start, time.process_time() - trained))
        yield Measurement(name, min(run[0] for run in runs), min(run[1] for run in runs), list(answers))


def run_with_files(command: list[str], parts: list[list[Row]], line: Callable[[Row], str], *rest: str) -> list[str]:
    """The output lines of `command`, given a file for each part and then the `rest` as arguments."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, str(at)) for at in range(len(parts))]
        for path, rows in zip(paths, parts, strict=True):
            path.write_text("".join(f"{line(row)}\n" for row in rows), "utf-8")
        return subprocess.check_output([*command, *map(str, paths), *rest], cwd=ROOT, encoding="utf-8").splitlines()


def run_trommel(train: list[Row], test: list[Row]) -> Iterator[Measurement]:
    command = ["cargo", "bench", "--quiet", "--package", "trommel", "--bench", "classify", "--", "speed"]
    for line in run_with_files(command, [train, test], json.dumps):
        yield Measurement(**json.loads(line))


def run_lucene(train: list[Row], test: list[Row], jars: Path, seconds: float) -> Iterator[Measurement]:
    def tab_separated(row: Row) -> str:
        return f"{row['label']}\t{' '.join(joined(row).split())}"

    class_path = os.pathsep.join(str(jars.resolve() / f"lucene-{module}-8.7.0.jar") for module in LUCENE_MODULES)
    command = ["java", "-XX:+UseSerialGC", "-Xms1g", "-Xmx3g", "-cp", class_path, str(HERE / "LucenePeers.java")]
    for line in run_with_files(command, [train, test], tab_separated, str(seconds)):
        name, training, classifying, *answers = line.split("\t")
        yield Measurement(f"Lucene {name}", float(training), float(classifying), answers)


@dataclass
class Results:
    tests: dict[str, list[Row]]
    # By system, and then by set.
    measurements: dict[str, dict[str, Measurement]]

    def print_table(
        self,
        title: str,
        figure: Callable[[str, Measurement], float | None],
        mean: Callable[[list[float]], float],
        style: str,
    ) -> None:
        print(f"\n| {title} | {' | '.join(self.tests)} | mean |\n|---{'|--:' * (len(self.tests) + 1)}|")
        for system, by_set in self.measurements.items():
            figures = [figure(name, by_set[name]) if name in by_set else None for name in self.tests]
            known = [value for value in figures if value is not None]
            if known:
                cells = ["" if value is None else format(value, style) for value in [*figures, mean(known)]]
                print(f"| {system} | {' | '.join(cells)} |")

    def print(self) -> None:
        self.print_table("accuracy, %", lambda name, found: found.accuracy(self.tests[name]), fmean, ".1f")
        self.print_table("calibration error", lambda _, found: found.calibration_error, fmean, ".3f")
        self.print_table("milliseconds to train", lambda _, found: 1000 * found.train_seconds, geometric_mean, ",.0f")
        self.print_table("answers per second", lambda _, found: found.rate(), geometric_mean, ",.0f")
        self.print_table("test inputs reached", lambda _, found: len(found.answers), fmean, ",.0f")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", metavar="SET", type=Path, nargs="+")
    parser.add_argument("--jars", type=Path, default=Path("/usr/share/java"), help="the folder of Lucene 8.7's jars")
    parser.add_argument("--seconds", type=float, default=5, help="for each of Lucene's classifiers, on each set")
    parser.add_argument("--skip", action="append", default=[], choices=["trommel", "python", "lucene"])
    arguments = parser.parse_args()
    runners: dict[str, Callable[[list[Row], list[Row]], Iterator[Measurement]]] = {
        "trommel": run_trommel,
        "python": run_python_peers,
        "lucene": partial(run_lucene, jars=arguments.jars, seconds=arguments.seconds),
    }
    threadpool_limits(1)
    results = Results({}, {})
    for folder in arguments.sets:
        train, test = load(folder, "train"), load(folder, "test")
        results.tests[folder.name] = test
        for name, run in runners.items():
            if name not in arguments.skip:
                print(f"{folder.name}: {name}", file=sys.stderr)
                for measurement in run(train, test):
                    results.measurements.setdefault(measurement.system, {})[folder.name] = measurement
    results.print()


if __name__ == "__main__":
    main()
