"""Poses the problem for a method that is one step, and certifies its steps."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import chain

from ratecert.api.run.job import Job
from ratecert.certificates.axioms.classes import FINITE, constant_names, spaces_of
from ratecert.certificates.axioms.noise import read_noise
from ratecert.certificates.axioms.quantities import SIZES
from ratecert.certificates.core.errors import InputError, require_known
from ratecert.certificates.format.rationals import Weights, exact_text
from ratecert.certificates.methods.base import Method
from ratecert.certificates.methods.recurrence import Recurrence
from ratecert.certificates.methods.tracing import trace
from ratecert.certificates.settings.setting import Setting, completed, require_given
from ratecert.inputs import constants
from ratecert.inputs.defaults import FEW_ITERATIONS, ITERATIONS
from ratecert.inputs.own_methods import is_own, pose_checked, require_certified_steps
from ratecert.inputs.problems import Posed
from ratecert.inputs.step_forms import indexing, lists_among, scheduled
from ratecert.solvers.arrays.backends import Backend
from ratecert.solvers.arrays.floats import Floats
from ratecert.solvers.arrays.progress import Progress
from ratecert.solvers.execution.starts import require_room, starts
from ratecert.solvers.monitors.curves import initial_size
from ratecert.solvers.problems import WITNESS
from ratecert.solvers.problems.sampling import Sampling
from ratecert.solvers.problems.witness import witness_problem
from ratecert.verify.engines import engine_for
from ratecert.verify.engines.base import Answer, Engine
from ratecert.verify.engines.options import Options
from ratecert.verify.hints import has_linear_rates
from ratecert.verify.measures import Asked
from ratecert.verify.questions import TRIAL_STEP
from ratecert.verify.targets import UNBOUNDED_START

# Where no rate can hold, the default horizon is the iterations if they are few, or else this.
HORIZON, LONG_HORIZON = 10, 1000


@dataclass(frozen=True)
class Prepared:
    """A prepared run is certified and has its `start`, which is by variable for a rate on a witness, else by space."""

    method: Method
    answer: Answer
    sampling: Sampling
    start: Mapping[str, Floats]
    warnings: list[str]

    @property
    def runs(self) -> int:
        return int(next(iter(self.start.values())).shape[1])

    @property
    def step_cost(self) -> int | None:
        """Return the component gradients that one step takes, or None if the problem has no components."""
        if self.sampling.problem.split is None:
            return None
        return _gradients(self.answer.subject.first.recurrence) * (self.sampling.batch or self.sampling.components.n)


def _gradients(step: Recurrence) -> int:
    """Count a step's gradients of the first term, which is the one that has components."""
    return sum(not (call.term or call.step) for call in step.calls)


def _with_convex_components(classes: list[str]) -> list[str]:
    """Add the classes in which only the mean is strongly convex or, failing that, PL."""
    if spaces_of(classes[0]) != "x":
        return classes
    strong = f"{FINITE}strongly-convex"
    widened = (each for name in classes for each in (name, name.replace(strong, f"{FINITE}convex")))
    return list(dict.fromkeys([*widened, *([f"{FINITE}pl&convex"] if strong in classes else [])]))


class Preparer:
    def __init__(self, job: Job, method: Method, progress: Progress) -> None:
        self._job, self._method, self._progress, self.iterations = job, method, progress, job.iterations

    def _engine(self, class_name: str, given: Collection[str], options: Options | None = None) -> Engine:
        return engine_for(self._method, class_name, options or self._job.options, given)

    def _names(self, class_name: str) -> tuple[str, ...]:
        """List the parameters, which are the same whatever the horizon is."""
        options, given = self._job.options, self._job.given
        if options.schedule == "free" and options.asked.horizon is None:
            options = replace(options, asked=replace(options.asked, horizon=HORIZON))
        return self._engine(class_name, given, options).names(given)

    def _classes(self) -> list[str]:
        """Return the classes that the problem may be taken in."""
        job, method, stored = self._job, self._method, self._job.stored
        job.poser.require_not_nested()
        if theorem := job.options.theorem:
            classes = [completed(method, job.class_ or theorem.class_name)]
        elif stored is None:
            classes = [completed(method, name) for name in ([job.class_] if job.class_ else method.classes)]
            by_lemma = job.options.lemma or job.options.engine == "lemma" or job.options.decays(method, job.given)
            # Under PL alone, a variance that grows costs a factor of kappa, and a long step gains nothing.
            if (job.batch or job.options.schedule == "free" or lists_among(job.given)) and not by_lemma:
                classes.sort(key=lambda name: name != "strongly-convex")
        else:
            classes, certified = [stored.summary["class_"]], stored.summary["method"]
            # A user's method may have been renamed, since its recurrence alone says what it is.
            job.require_stored_for(certified if is_own(method.name) and is_own(certified) else method.name)
            job.require_stored_for(certified, completed(method, job.class_ or classes[0]))
        if classes[0].startswith(FINITE):
            if job.noise or job.batch or job.poser.problem == WITNESS:
                raise InputError(
                    f"{method.name} draws its own components of a problem: it takes no --noise, --batch or witness"
                )
            classes = classes if job.class_ or stored or theorem else _with_convex_components(classes)
        known = [name for class_name in classes for name in self._names(class_name)]
        for name in job.given:
            require_known("parameter", name, dict.fromkeys([*known, *job.poser.options]))
        for name in set(known) & set(job.poser.options):
            raise InputError(f"{name} names both a number of the method and an option of {job.poser.name}: rename it")
        return classes

    def _aimed(self, class_name: str, given: Weights) -> tuple[Options, str | None]:
        """Return the options, with a horizon where no rate can hold, and the iterations where noise asks for a choice.

        Also return the initial quantity whose size then matters, if one does.
        """
        options, method, iterations = self._job.options, self._method, self.iterations
        aimed = options if options.accuracy else replace(options, iterations=iterations or ITERATIONS)
        if options.decays(method, given):
            return aimed, "gap"
        members, asked = require_given(method, class_name, given), options.asked
        floored = any(variance.constant for variance in read_noise(members, given).values())
        if has_linear_rates(members) and not method.varies and asked == Asked() and options.schedule != "free":
            return (aimed, members.metric_name) if floored or options.accuracy else (options, None)
        few = iterations is not None and iterations <= FEW_ITERATIONS
        horizon = min(iterations if few and iterations else HORIZON, members.max_horizon)
        asked = replace(asked, horizon=horizon) if asked.horizon is None else asked
        measure = asked.measure(members)
        sized = measure and measure.initial in SIZES and (floored or not members.homogeneous) and "D" not in given
        return replace(options, asked=asked), measure.initial if measure and sized else None

    def _by_theorem(self, class_name: str, given: Weights, *, is_rate: bool) -> Answer:
        """A bound for every N is taken at the whole run's, unless a horizon is given."""
        options = self._job.options
        if not is_rate and options.asked.horizon is None:
            options = replace(
                options, asked=replace(options.asked, horizon=min(self.iterations or ITERATIONS, LONG_HORIZON))
            )
        answer = pose_checked(self._engine(class_name, given, options), given).answer(self._progress)
        if answer.claim is None:
            raise InputError(answer.reason)
        return answer

    def _certify(self, class_name: str, known: Weights, sizes: partial[Fraction] | None) -> Answer:
        job, stored, usable = self._job, self._job.stored, self._job.usable(known, self._method.defaults)
        method, options = scheduled(self._method, class_name, job.given, usable, job.options)
        self._method, self._job = method, replace(job, options=options)
        given = self._job.stated(self._names(class_name), known, method.defaults)
        if theorem := job.options.theorem:
            return self._by_theorem(
                class_name, constants.kept(known, given) | given, is_rate=theorem.conjecture.is_rate
            )
        if stored is None:
            given = constants.kept(known, given) | given
            options, initial = self._aimed(class_name, given)
            sized = {SIZES[initial]: sizes(initial), **given} if initial and sizes else given
            found = pose_checked(self._engine(class_name, sized, options), sized).answer(self._progress)
            if found.reason == UNBOUNDED_START and not options.accuracy:
                return pose_checked(self._engine(class_name, given), given).answer(self._progress)
            return found
        setting: Setting = stored.subject.first
        lists = {name: [step[name] for step in setting.changes] for name in chain(*setting.changes[:1])}
        for name in (name for name, listed in options.lists.items() if listed != lists.get(name)):
            raise InputError(f"{name} differs from the certificate, which fixes the constants and the steps")
        if stored.kind == "instance":
            require_certified_steps(method, setting, stored.summary["horizon"])
            return stored
        self._method = method = indexing(method, class_name, lists)
        traced = Setting.traced(method, class_name, setting.parameters, stored.summary.get("horizon"), setting.changes)
        if traced.schedule != setting.schedule:
            raise InputError(f"{method.name} does not take the steps of the certificate's recurrence: certify it again")
        return stored

    def _within_passes(self, sampling: Sampling, class_name: str, known: Weights) -> int:
        """Return the iterations that the passes pay for. A pass takes each player's gradient of every component."""
        method, n = self._method, sampling.components.n
        members = require_given(method, class_name, known)
        if method.varies or not has_linear_rates(members):
            raise InputError(f"{method.name} has no linear rate on {self._job.poser.name}, so it cannot be compared")
        step = trace(method, members, dict.fromkeys(method.numbers, TRIAL_STEP) | dict(method.defaults))
        per_step = max(1, _gradients(step)) * (sampling.batch or n) / len(set(step.spaces.values()))
        return math.ceil((self._job.passes or 0) * n / per_step)

    def _require_components(self, posed: Posed, start: Mapping[str, Floats]) -> None:
        job, names = self._job, self._names(posed.class_name)
        known, n = posed.constants, int(posed.constants["n"])
        stated = job.stored.summary["parameters"] if job.stored else job.stated(names, known, self._method.defaults)
        if stated.get("n", n) != n:
            raise InputError(f"n is {exact_text(stated['n'])}, but {job.poser.name} has {n} components")
        require_room(self._method.state, n, start)

    def _on_problem(self, backend: Backend) -> Prepared:
        job = self._job
        posed = job.poser.pose(backend, self._classes(), job.given, self._progress)
        problem, sampling = posed.problem, Sampling(posed.problem, job.noise or Fraction(0), job.batch)
        draws = posed.class_name.startswith(FINITE)
        start = starts(problem, job.runs(sampling.is_random or draws or "blocks" in posed.constants), job.seed)
        known = {**posed.constants, **sampling.variances}
        if draws:
            self._require_components(posed, start)
        elif job.passes:
            self.iterations = self._within_passes(sampling, posed.class_name, known)
        answer = self._certify(posed.class_name, known, partial(initial_size, problem, start))
        if "blocks" in posed.constants:
            sampling = Sampling(problem, blocks=int(answer.summary["parameters"]["blocks"]))
        warnings = [
            *problem.warnings,
            *(answer.warnings if job.options.theorem else ()),
            *constants.overclaims(known, answer.summary["parameters"], constant_names(posed.class_name)),
        ]
        if answer.subject.first.noise and not sampling.is_random:
            warnings.append("the certificate allows for noise, but this run has none: give --noise or --batch")
        return Prepared(self._method, answer, sampling, start, warnings)

    def _on_witness(self, backend: Backend) -> Prepared:
        job = self._job
        job.poser.source.require_unused(WITNESS)
        if job.backend not in (None, "numpy", "cpu") or job.batch:
            raise InputError("a witness runs on the host only, and has no components for --batch")
        known = {"sigma2": job.noise} if job.noise else {}
        answer = self._certify(self._classes()[0], known, None)
        if answer.witness is None:
            raise InputError("no witness was found for these steps, so there is none to run")
        setting = answer.subject.first
        problem, start = witness_problem(backend, setting, answer.measure, answer.witness)
        sampling = Sampling(problem, setting.least_variance if job.noise is None else job.noise)
        copies = job.runs(True) if sampling.is_random else 1
        warnings = constants.overclaims(known, answer.summary["parameters"], ())
        return Prepared(
            self._method, answer, sampling, {name: x.repeat(copies, axis=1) for name, x in start.items()}, warnings
        )

    def prepared(self, backend: Backend) -> Prepared:
        return self._on_witness(backend) if self._job.poser.problem == WITNESS else self._on_problem(backend)
