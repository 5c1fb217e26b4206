"""What the product answers on fixed inputs. As a script, it writes the golden files again: review every change."""

import dataclasses
import hashlib
import inspect
import json
import random
import re
import tempfile
from fractions import Fraction
from functools import partial
from pathlib import Path
from unittest.mock import patch

import ratecert
from ratecert.certificates.checker import dumps, load
from ratecert.certificates.claims.base import Prove
from ratecert.certificates.claims.decay import one_step
from ratecert.cli.commands import app
from ratecert.verify.engines import SIMPLIFIERS

HERE = Path(__file__).parent
STORED, SAVED = HERE.parent / "stored" / "format-1", HERE.parent.parent / "benchmarks" / "certificates"
NUMBER = re.compile(r"-?\d+(\.\d+)?(e-?\d+)?(/\d+)?")
TAMPERINGS = 8


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def facts_of(claim):
    """Return the inequalities that each part of a certificate may cite, with every point written out."""
    if claim.kind == "decay":
        return {"decrease": one_step(claim.schedule, claim.schedule.gamma).facts}
    proofs = [owed for owed in claim.obligations() if isinstance(owed, Prove) and claim.kind in ("rate", "horizon")]
    return {
        step.place: {
            name: fact.build().substitute(statement.definitions) for name, fact in statement.hypotheses.items()
        }
        for statement, (step,) in proofs
    }


def certificate(name):
    """The proof is written out as it is stored, since a simpler one would come from a floating-point search."""
    path = STORED / f"{name}.json"
    checked = ratecert.check(path)
    with patch.dict(SIMPLIFIERS.places, clear=True):
        proofs = {form: ratecert.explain(path, format=form).text for form in ("text", "markdown", "latex")}
    facts = {
        part: {
            "names": " ".join(forms),
            "forms": digest(str([(sorted(f.values.items()), sorted(f.products.items())) for f in forms.values()])),
        }
        for part, forms in facts_of(load(path)).items()
    }
    return {
        "text": str(checked).replace(str(path), path.name).splitlines(),
        "json": checked.to_json()["claims"],
        "notebook": digest("".join(claim._repr_markdown_() for claim in checked.claims)),
        "resaved unchanged": dumps(load(path)) == path.read_text(),
        "facts": facts,
        "proof": proofs.pop("text").splitlines(),
        **{f"proof in {form}": digest(text) for form, text in proofs.items()},
    }


def leaves(node, place=()):
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        if isinstance(value, dict | list):
            yield from leaves(value, (*place, key))
        else:
            yield node, key, (*place, key)


def tamper(document, draw):
    """Change one entry of the claim or of the evidence, and say how."""
    part = draw.choice(["claim", "evidence"])
    container, key, place = draw.choice(list(leaves(document[part], (part,))))
    value = container[key]
    if isinstance(value, str) and NUMBER.fullmatch(value) and draw.random() < 0.85:
        container[key] = str(Fraction(value) * Fraction(draw.choice(["-1", "2", "1/2", "0", "99/100"])) or 7)
    elif type(value) is int:
        container[key] += draw.choice([-1, 1])
    else:
        del container[key]
        return f"without {place}"
    return f"{place} = {container[key]}"


def outcome(document):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "c.json")).write_text(json.dumps(document))
        try:
            checked = ratecert.check(path)
        except ratecert.InputError as error:
            return f"refused: {str(error).replace(str(path), path.name)}"
    return f"{checked.verdict}: {checked.reason}" if checked.reason else checked.verdict


def tampered(name):
    draw, found = random.Random(name), {}
    for _ in range(TAMPERINGS):
        document = json.loads((STORED / f"{name}.json").read_text())
        change = tamper(document, draw)
        found[change] = outcome(document)
    return found


def audit(name):
    result = ratecert.audit(name)
    links = [
        f"{step.line} {step.name}: {step.verdict}, survives {step.survives}: {step.reading}"
        + "".join(f"; repair: {repair['text']}" for repair in step.repairs)
        for step in result.steps
    ]
    return {"verdict": result.verdict, "links": links, "cited": [entry["text"] for entry in result.cited]}


BOLD, TABLE = SAVED / "gd-bold.json", {"standardize": True, "engine": "lemma"}
# Each kind of judging has a run that holds and one that does not.
RUNS = {
    "contraction": ("agda", {"certificate": STORED / "agda-sdp.json", "problem": "quadratic"}),
    "contraction-violated": ("gd", {"certificate": BOLD, "problem": "quadratic"}),
    "contraction-momentum": (
        "heavy-ball",
        {"certificate": STORED / "heavy-ball-lookahead.json", "problem": "quadratic"},
    ),
    "contraction-splitting": (
        "forward-reflected-backward",
        {"certificate": SAVED / "frb-box.json", "problem": "bilinear", "d": 3, "box": 1, "l2": 0.1},
    ),
    "counterexample": ("agda", {"certificate": STORED / "agda-diverges.json", "problem": "witness"}),
    "overflow": ("gd", {"problem": "least-squares", "tau": 1e9, **TABLE}),
    "expectation": ("agda", {"certificate": SAVED / "agda-sine.json", "problem": "sine", "noise": 0.01}),
    "expectation-violated": ("sgd", {"certificate": STORED / "sgd-sdp.json", "problem": "quadratic", "noise": 400}),
    "batches": ("sgd", {"certificate": SAVED / "sgd-batch.json", "problem": "quadratic", "batch": 3, "noise": 0.1}),
    "decay": ("agda", {"certificate": SAVED / "agda-decaying.json", "problem": "quadratic", "d": 2, "noise": 1}),
    "horizon": ("fista", {"certificate": SAVED / "fista.json", "problem": "quadratic"}),
    "horizon-noise": ("sgd", {"certificate": STORED / "sgd-horizon.json", "problem": "quadratic", "noise": 1}),
    "horizon-violated": ("gd", {"certificate": STORED / "gd-horizon.json", "problem": "logistic"}),
    "epochs": ("svrg", {"certificate": SAVED / "svrg.json", "problem": "quadratic", "components": 4, "kappa": 1}),
    "epochs-katyusha": ("katyusha", {"problem": "quadratic", "components": 5, "seeds": 8}),
    "descent": ("alset", {"problem": "ridge-prior", "batch": 8, "T": 2, "N": 3, "seeds": 8, **TABLE}),
    "descent-exact": ("alset", {"problem": "mean-variance", "T": 2, "engine": "lemma"}),
    "descent-violated": ("alset", {"problem": "quadratic", "L_F": 0.001, "L_f": 0.001, "T": 2, "engine": "lemma"}),
    "descent-unfounded": ("alset", {"problem": "ridge-weight", "T": 2, **TABLE}),
}


def thinned(points):
    return [list(point) for point in points[:: len(points) // 6 + 1]]


def run(name):
    method, options = RUNS[name]
    result = ratecert.run(method, backend="numpy", iterations=120, seed=5, **options)
    own = {field.name for field in dataclasses.fields(result)}
    return {
        "text": str(result).partition("\nCertificate: ")[0].splitlines(),
        "json": {name: value for name, value in result.to_json().items() if name in {*own, "certified"}},
        **{name: thinned(getattr(result, name)) for name in ("trace", "ceiling", "descent")},
        "final": {name: float(abs(array).max()) for name, array in result.final.items()},
    }


def obedience(step):
    try:
        report = ratecert.assert_obeys(lambda f, x: x - float(step) * f.grad(x), STORED / "sgd-sdp.json", seeds=16)
    except ratecert.Disobeyed as failure:
        report = failure.report
    return str(report).splitlines()


SEARCHES = {
    "agda": ("agda", {"mu": 0.1, "L": 1, "tau1": "1/3400", "tau2": 1}),
    "chosen-step": ("gd", {"mu": 0.1, "L": 1}),
    "noise": ("sgd", {"mu": 0.1, "L": 1, "tau": 0.5, "sigma2": 1, "iterations": 50}),
    "diverges": ("gd", {"mu": 0.1, "L": 1, "tau": 3}),
    "splitting": ("douglas-rachford", {"mu": 0.1, "L": 1, "tau": 2}),
    "horizon": ("gd", {"class_": "convex", "L": 1, "tau": 1, "horizon": 4}),
    "residual": ("prox-gradient", {"class_": "convex", "L": 1, "tau": 1, "horizon": 2, "metric": "residual"}),
    "best-gradient": ("gd", {"class_": "smooth", "L": 1, "tau": 1, "horizon": 3, "over": "best"}),
    "decay": ("sgd", {"mu": 0.1, "L": 1, "sigma2": 1, "schedule": "decaying"}),
    "theorem": ("svrg", {"mu": 0.01, "L": 1, "n": 1000}),
    "alset": ("alset", {"class_": "min-max", "mu_g": 0.5, "l_f1": 1, "l_f2": 0, "K": 1000, "gap0": 1, "dist0": 1}),
}


def search(name):
    method, options = SEARCHES[name]
    result = ratecert.certify(method, **options)
    numbers = {field: getattr(result, field) for field in ("gap", "bound", "nu", "accuracy")}
    found = {field: float(value) for field, value in numbers.items() if value is not None}
    return {field: getattr(result, field) for field in ("verdict", "evidence", "class_", "metric")} | found


def arguments(function):
    parameters = inspect.signature(function).parameters.values()
    return {
        p.name: f"{p.kind.name} {index if p.kind < p.VAR_POSITIONAL else ''}"
        + ("" if p.default is p.empty else f" = {p.default!r}")
        for index, p in enumerate(parameters)
        if not p.name.startswith("_")
    }


def interface():
    found = {}
    for name in ratecert.__all__:
        value = getattr(ratecert, name)
        found[name] = {} if name == "InputError" else arguments(value)
        if inspect.isclass(value):
            found[name] |= {f".{member}": "" for member in vars(value) if not member.startswith("_")}
    for name, command in app.commands.items():
        found[f"ratecert {name}"] = {
            " ".join(p.opts): f"{p.type.name} x{p.nargs}, required {p.required}, repeated {p.multiple}"
            for p in command.params
        }
    return found


NAMES = sorted(path.stem for path in STORED.glob("*.json"))
AUDITS = ("agda-corrected", "agda-note", "alset-corrected", "alset-note", "katyusha", "svrg", "vr-agda")
GROUPS = {
    "certificates": (certificate, NAMES),
    "tampered": (tampered, NAMES),
    "audits": (audit, AUDITS),
    "runs": (run, RUNS),
    "obedience": (obedience, ("0.5", "2.5")),
    "searches": (search, SEARCHES),
    "listing": (lambda _: ratecert.list_(), ("all",)),
}
RECORDINGS = {(group, name): partial(record, name) for group, (record, names) in GROUPS.items() for name in names}


def write(group, recorded):
    (HERE / f"{group}.json").write_text(json.dumps(recorded, indent=1, ensure_ascii=False) + "\n", "utf-8")


if __name__ == "__main__":
    # interface.json is left alone, since it is what users were promised.
    for group, (record, names) in GROUPS.items():
        write(group, {name: record(name) for name in names})
