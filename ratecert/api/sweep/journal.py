"""Keeps a sweep's folder. A cell is done once its line is in the journal, which is written after its certificate."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ratecert.api.sweep.cells import Answer
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.files import write_atomically

QUESTION, JOURNAL, CELLS = "question.json", "journal.jsonl", "cells"


class Journal:
    def __init__(self, folder: Path, question: Mapping[str, Any]) -> None:
        self.folder, self._question, self.rows = folder, json.dumps(question, indent=2).encode(), dict[int, Any]()
        try:
            others = folder.exists() and any(not path.name.startswith(".") for path in folder.iterdir())
            if others and not ((folder / QUESTION).is_file() and (folder / QUESTION).read_bytes() == self._question):
                raise InputError(f"{folder} holds other files, or a sweep with other input: give another --out")
            lines = (folder / JOURNAL).read_bytes().splitlines() if (folder / JOURNAL).exists() else []
        except OSError as error:
            raise InputError(f"cannot use the folder {folder}: {error.strerror}") from None
        for line in lines:
            # A kill may tear the last line.
            with suppress(ValueError, KeyError, TypeError):
                row = json.loads(line)
                if not row["certificate"] or (folder / row["certificate"]).is_file():
                    self.rows[row["cell"]] = row

    def add(self, number: int, answer: Answer) -> None:
        certificate = f"{CELLS}/{number:05d}.json" if answer.certificate else None
        self.rows[number] = row = {"cell": number, **answer.row, "certificate": certificate}
        try:
            if not (self.folder / QUESTION).exists():
                self.folder.mkdir(parents=True, exist_ok=True)
                write_atomically(self.folder / QUESTION, self._question)
            if answer.certificate and certificate:
                (self.folder / CELLS).mkdir(exist_ok=True)
                write_atomically(self.folder / certificate, answer.certificate.encode())
            with (self.folder / JOURNAL).open("a", encoding="utf-8") as stream:
                stream.write("\n" + json.dumps(row))
        except OSError as error:
            raise InputError(f"cannot write in {self.folder}: {error.strerror}") from None
