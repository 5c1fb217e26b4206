"""Audits drawn arguments, holds each verdict against brute-force models, and exits 1 if one is false."""

import argparse
import json
import signal
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor, as_completed
from pathlib import Path

import ratecert

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests" / "support"))

from brute_models import THOROUGH, find_model
from drawn_arguments import document, draw, links

UNFINISHED = "too slow"
VERDICTS = ("proved", "refuted", "unknown", UNFINISHED)
WARM_UP = 20
FALSE_VERDICTS = ("false proof", "false refutation")


def offence(verdict, is_true, model):
    """Say what is wrong with a verdict, if anything is."""
    if is_true and model:
        return "fault in the oracle"
    if verdict == "proved" and model:
        return "false proof"
    if verdict == "refuted" and not model:
        return "false refutation" if is_true else "unconfirmed"
    return None if verdict in VERDICTS else "no verdict"


def audited(path, lines, timeout):
    """Return the verdict on each line, and the auditor's grounds for it."""
    try:
        steps = ratecert.audit(path, timeout=timeout).steps
    except Exception as error:  # One crash must not end a long run. It is reported with its document.
        return [("error", repr(error))] * len(lines)
    if not steps:
        return [(UNFINISHED, "")] * len(lines)
    found = {step.line: (step.verdict, f"{step.reason or ''} {step.counterexample or ''}".strip()) for step in steps}
    return [found.get(line, ("missing", "no step is on this line")) for line in lines]


def trial(seed, folder, timeout=None):
    argument = draw(seed)
    text, lines = document(argument, seed)
    path = Path(folder, f"{seed}.tex")
    path.write_text(text)
    findings = []
    for link, line, (verdict, grounds) in zip(links(argument), lines, audited(path, lines, timeout), strict=True):
        model = find_model(link, seed)
        if verdict == "refuted" and not model:
            model = find_model(link, seed, THOROUGH)
        finding = {"line": line, "verdict": verdict, "is_broken": bool(model)}
        if wrong := offence(verdict, argument.is_true, model):
            finding |= {"offence": wrong, "auditor": grounds, "oracle": model}
        findings.append(finding)
    path.unlink()
    record = {"seed": seed, "family": argument.family, "mutations": argument.mutations, "links": findings}
    return record | {"document": text} if offences(record) else record


def offences(record):
    return [link for link in record["links"] if "offence" in link]


def complaint(record):
    rows = [f"Seed {record['seed']}, {record['family']}, mutations: {', '.join(record['mutations']) or 'none'}"]
    rows += [f"{number:4}  {line}" for number, line in enumerate(record["document"].splitlines(), 1)]
    for link in offences(record):
        rows.append(f"Line {link['line']}: {link['offence']}")
        rows += [f"    {source}: {link[source]}" for source in ("auditor", "oracle") if link[source]]
    return "\n".join(rows) + "\n"


def table(records):
    counts = defaultdict(Counter)
    for record in sorted(records, key=lambda record: record["family"]):
        counts[record["family"]].update((link["is_broken"], link["verdict"]) for link in record["links"])
    counts["all"] = sum(counts.values(), Counter())
    columns = [(is_broken, verdict) for is_broken in (False, True) for verdict in VERDICTS]
    rows = [f"{'':16}{'the oracle has no model':>36}{'it breaks the link':>36}"]
    rows.append(f"{'family':16}" + "".join(f"{verdict:>9}" for _, verdict in columns))
    rows += [f"{name:16}" + "".join(f"{row[column]:9}" for column in columns) for name, row in counts.items()]
    return "\n".join(rows)


def read_journal(journal):
    """Read the finished seeds, and cut off a last line that was only partly written."""
    if not journal.exists():
        return {}
    content = journal.read_bytes()
    whole = content[: content.rfind(b"\n") + 1]
    records = {record["seed"]: record for record in map(json.loads, whole.splitlines())}
    with journal.open("r+b") as file:
        file.truncate(len(whole))
    return records


def prepare(warm_up):
    """Let Ctrl-C end a worker at once, and import here what each of its audits would otherwise import anew."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(warm_up):
            trial(seed, folder)


def trials(seeds, processes, folder, timeout):
    # These workers are not daemons, so the auditor may fork.
    pool = ProcessPoolExecutor(processes, initializer=prepare, initargs=(WARM_UP if timeout else 0,))
    try:
        futures = [pool.submit(trial, seed, folder, timeout) for seed in seeds]
        yield from (future.result() for future in as_completed(futures))
    finally:
        pool.shutdown(cancel_futures=True)


def run(seeds, processes, journal, timeout):
    """Return the records of the seeds, which are fewer if the run is interrupted."""
    with tempfile.TemporaryDirectory() as folder:
        journal = journal or Path(folder, "journal.jsonl")
        records = {seed: record for seed, record in read_journal(journal).items() if seed in seeds}
        offending = sum(bool(offences(record)) for record in records.values())
        pending = trials([seed for seed in seeds if seed not in records], processes, folder, timeout)
        try:
            with journal.open("a") as file:
                for record in pending:
                    print(json.dumps(record), file=file, flush=True)
                    records[record["seed"]] = record
                    offending += bool(offences(record))
                    if sys.stderr.isatty() or len(records) % 100 == 0:
                        progress = f"{len(records)} of {len(seeds)} arguments, {offending} offending"
                        print(progress, end="\r" if sys.stderr.isatty() else "\n", file=sys.stderr)
        except KeyboardInterrupt:
            print("\nInterrupted.", file=sys.stderr)
        finally:
            pending.close()
    return [records[seed] for seed in sorted(records)]


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int, help="the number of arguments")
    parser.add_argument("--start", type=int, default=0, metavar="SEED", help="the first seed")
    parser.add_argument("--processes", type=int, default=1, metavar="N", help="the number of audits at a time")
    parser.add_argument("--journal", type=Path, metavar="FILE", help="a line for each seed, from which a run resumes")
    parser.add_argument("--timeout", type=float, metavar="SECONDS", help="give up an audit after so long")
    options = parser.parse_args(arguments)
    if min(options.count, options.processes) < 1:
        parser.error("the count and --processes must be at least 1")
    records = run(
        range(options.start, options.start + options.count), options.processes, options.journal, options.timeout
    )
    for record in filter(offences, records):
        print(complaint(record))
    found = Counter(link["offence"] for record in records for link in offences(record))
    print(table(records))
    print(f"{len(records)} arguments; " + (", ".join(f"{name}: {n}" for name, n in found.items()) or "no offence"))
    if any(name in found for name in (*FALSE_VERDICTS, "fault in the oracle")):
        return 1
    return 0 if len(records) == options.count else 130


if __name__ == "__main__":
    sys.exit(main())
