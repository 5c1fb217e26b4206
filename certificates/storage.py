"""Certificate files. Reading checks shape and size only; whether the claim is true is for the checker."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ratecert.certificates.axioms.cited import Citation
from ratecert.certificates.claims import formula as formula_storage
from ratecert.certificates.claims import nested_storage as alset_storage
from ratecert.certificates.claims import rate_storage, rule_storage
from ratecert.certificates.claims.decay import Decay
from ratecert.certificates.claims.formula import Verdict
from ratecert.certificates.claims.rate import Bound, Certificate
from ratecert.certificates.claims.stationarity import Stationarity
from ratecert.certificates.core.errors import InputError, quoted
from ratecert.certificates.format.fields import Field, parse
from ratecert.certificates.format.files import Location, write_atomically
from ratecert.certificates.witnesses.nested_quadratic import Divergence

FORMAT = 1
MAX_BYTES = 4_000_000

AboutMethod = Certificate | Bound | Decay | Citation | Stationarity | Divergence
# A list holds the links of an audit.
Stored = AboutMethod | Verdict | list[Verdict]
_READERS: dict[str, Callable[[Field, Field], Stored]] = {
    kind: part.read for part in (rate_storage, rule_storage, alset_storage, formula_storage) for kind in part.KINDS
}


def _parts(stored: Stored) -> tuple[dict[str, Any], dict[str, Any]]:
    if isinstance(stored, Decay | Citation):
        return rule_storage.parts(stored)
    if isinstance(stored, Stationarity | Divergence):
        return alset_storage.parts(stored)
    if not isinstance(stored, list):
        return rate_storage.parts(stored) if isinstance(stored, Certificate | Bound) else formula_storage.parts(stored)
    links = list(map(formula_storage.parts, stored))
    return {"kind": "links", "links": [claim for claim, _ in links]}, {"links": [evidence for _, evidence in links]}


def dumps(stored: Stored) -> str:
    claim, evidence = _parts(stored)
    return json.dumps({"format": FORMAT, "claim": claim, "evidence": evidence}, indent=2) + "\n"


def loads(text: str) -> Stored:
    if len(text) > MAX_BYTES:
        raise InputError(f"it is larger than the limit of {MAX_BYTES:,} bytes")
    root = parse(text)
    version = root["format"].value
    if type(version) is not int or version != FORMAT:
        raise InputError(f"its format is {quoted(version)}, and this version of ratecert reads format {FORMAT}")
    claim, evidence = root.only("format", "claim", "evidence")["claim"], root["evidence"]
    if (kind := claim["kind"].choice([*_READERS, "links"])) in _READERS:
        return _READERS[kind](claim, evidence)
    claims, proofs = claim.only("kind", "links")["links"].elements(), evidence.only("links")["links"].elements()
    if not 0 < len(claims) == len(proofs):
        raise InputError("it needs a link or more, and evidence for each")
    return list(map(formula_storage.read, claims, proofs))


def save(stored: Stored, path: Location) -> None:
    """Never a file that could not be opened again."""
    text = dumps(stored)
    try:
        loads(text)
    except InputError as error:
        raise InputError(f"cannot write {path}: {error}") from None
    write_atomically(path, text.encode())


def load(path: Location) -> Stored:
    try:
        with Path(path).open("rb") as stream:
            content = stream.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise InputError(f"it is larger than the limit of {MAX_BYTES:,} bytes")
        return loads(content.decode("utf-8-sig"))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"cannot read the certificate {path}: it is not UTF-8 text") from None
    except InputError as error:
        raise InputError(f"cannot read the certificate {path}: {error}") from None
