"""Loads, saves and verifies certificates. No other module accepts a claim."""

import json
from collections.abc import Iterable
from pathlib import Path

from ratecert.certificates.claims.base import Claim, Obligation
from ratecert.certificates.core.errors import InputError, Rejected, quoted
from ratecert.certificates.format.fields import parse
from ratecert.certificates.format.files import Location, write_atomically
from ratecert.certificates.format.tables import Table

FORMAT = 1
MAX_BYTES = 4_000_000
CLAIMS = Table[type[Claim]](
    {
        "rate": "ratecert.certificates.claims.rate:Rate",
        "counterexample": "ratecert.certificates.claims.counterexample:Counterexample",
        "horizon": "ratecert.certificates.claims.horizon:Bound",
        "decay": "ratecert.certificates.claims.decay:Decay",
        "theorem": "ratecert.certificates.claims.theorem:FiniteSumRate",
        "stationarity": "ratecert.certificates.claims.stationarity:Stationarity",
        "divergence": "ratecert.certificates.claims.divergence:Divergence",
        "formula": "ratecert.certificates.claims.formula:Derivation",
        "formula-counterexample": "ratecert.certificates.claims.formula_counterexample:Refutation",
        "links": "ratecert.certificates.claims.links:Links",
        "argument": "ratecert.certificates.claims.argument:Argument",
        "for-all": "ratecert.certificates.claims.theorems.theorem:Theorem",
        "exception": "ratecert.certificates.claims.theorems.exception:Exceptional",
        "instance": "ratecert.certificates.claims.theorems.instance:Instance",
        "question": "ratecert.certificates.claims.question:Answered",
    }
)


def verify(claim: Claim) -> None:
    """Return only if the evidence establishes the claim. Otherwise raise `Rejected` with the reason."""
    for obligation in claim.obligations():
        obligation.discharge()


def verify_as_stored(claim: Claim) -> None:
    """Do what a user's `check` would do with the file, so that no answer rests on what a file cannot hold."""
    verify(loads(dumps(claim)))


def holds(obligations: Iterable[Obligation]) -> bool:
    """Let a search try a part of its proof, which the whole check will try again."""
    try:
        for obligation in obligations:
            obligation.discharge()
    except Rejected:
        return False
    return True


def dumps(claim: Claim) -> str:
    stated, evidence = claim.write()
    return (
        json.dumps({"format": FORMAT, "claim": {"kind": claim.kind, **stated}, "evidence": evidence}, indent=2) + "\n"
    )


def loads(text: str) -> Claim:
    if len(text) > MAX_BYTES:
        raise InputError(f"it is larger than the limit of {MAX_BYTES:,} bytes")
    root = parse(text)
    version = root["format"].value
    if type(version) is not int or version != FORMAT:
        raise InputError(f"its format is {quoted(version)}, and this version of ratecert reads format {FORMAT}")
    stated, evidence = root.only("format", "claim", "evidence")["claim"], root["evidence"]
    return CLAIMS[stated["kind"].choice(CLAIMS)].read(stated, evidence)


def save(claim: Claim, path: Location) -> None:
    """Write the claim to a file, unless that file could not be opened again."""
    text = dumps(claim)
    try:
        loads(text)
    except InputError as error:
        raise InputError(f"cannot write {path}: {error}") from None
    write_atomically(path, text.encode())


def load(path: Location) -> Claim:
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
