"""Translates a document into a script of premises and chains."""

import re
from pathlib import Path

from ratecert.certificates.core.errors import InputError

MAX_BYTES = 1_000_000


def read_text(path: Path, name: str) -> str:
    """Return the file's text, with every line ending as a newline. A message calls the file by `name`."""
    try:
        with path.open("rb") as stream:
            content = stream.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise InputError(f"{name} is larger than the limit of {MAX_BYTES:,} bytes")
        return re.sub(r"\r\n?", "\n", content.decode("utf-8-sig"))
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"cannot read {name}: it is not UTF-8 text") from None
