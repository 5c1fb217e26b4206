"""Hands out names that are not yet taken."""

import re
from collections import Counter


class Names:
    def __init__(self) -> None:
        self._taken, self._counts = set[str](), Counter[str]()

    def __contains__(self, name: str) -> bool:
        return name in self._taken

    def numbered(self, stem: str) -> str:
        while (name := f"{stem}{self._counts[stem] + 1}") in self._taken:
            self._counts[stem] += 1
        return self.unique(name)

    def unique(self, name: str) -> str:
        if name in self._taken:
            return self.numbered(f"{name}_")
        self._taken.add(name)
        return name

    def like(self, text: str | None, letter: str) -> str:
        """Return a name for a formula that is as near the text as may be, or else the letter with a number."""
        name = re.sub(r"[^A-Za-z0-9]+", "_", str(text or "").replace("*", "star")).strip("_")[:30]
        return self.unique(name) if name[:1].isalpha() else self.numbered(letter)
