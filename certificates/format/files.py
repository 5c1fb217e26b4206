"""Writes a file so that a failure loses nothing."""

import os
from pathlib import Path

from ratecert.certificates.core.errors import InputError

Location = str | os.PathLike[str]


def write_atomically(path: Location, content: bytes) -> None:
    target = Path(path).resolve()
    draft = target.with_name(f".ratecert-{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    finally:
        draft.unlink(missing_ok=True)
