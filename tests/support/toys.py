"""A class, a metric, an oracle and a kind of claim, each written as one would add it to the product."""

from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from ratecert.certificates.axioms.inequalities import above_parabola, curved
from ratecert.certificates.axioms.kinds.base import Axiom, Citable, Kind
from ratecert.certificates.axioms.kinds.smooth import SMOOTH
from ratecert.certificates.axioms.oracles import Oracle
from ratecert.certificates.axioms.quantities import Quantity
from ratecert.certificates.claims.base import Claim, Summary, by_combination
from ratecert.certificates.core.combinations import Combination
from ratecert.certificates.core.forms import Vector
from ratecert.certificates.core.statements import Fact, Statement
from ratecert.certificates.methods.handles import Signature
from ratecert.render.proofs.document import Words, say
from ratecert.verify.engines.base import Answer, Engine, Pending, objection

HYPOCONVEX = Kind(
    name="hypoconvex",
    words="smooth, with curvatures from -{mu} to {L}",
    axioms={
        "bent": Axiom(lambda c, _, i, j: curved(j, i, -c.mu, c.L), "the toy's curvature"),
        "descent": SMOOTH.axioms["descent"],
    },
    curvatures=lambda c: (-c.mu, c.L),
    required=("mu", "L"),
    citable=Citable("hypoconvex", "mu", {"hypoconvex": lambda c, i, j: [above_parabola(i, j, -c.mu)]}),
    single_valued=True,
    smooth=True,
    subclass="smooth-strongly-convex",
)


def secant(member, state):
    return member.dot(member.gradients(state)[0], member.iterates(state)["x"] - member.solution()["x*"])


SECANT = Quantity("secant", secant, lambda _: "<grad f(x), x - x*>", curvature_power=1)


class RoughGradient(Oracle):
    """It is wrong by at most a tenth of the gradient's length. A concrete member answers it exactly."""

    def trace(self, member, call, *points):
        exact, error = self.answer(member, call, *points), member.fresh("the error in a rough gradient")
        (symbol,) = error.coefficients
        bound = Fact.of(exact.gradient.squared() / 100 - error.squared())
        return exact._replace(result=exact.result + error), {f"rough({symbol})": bound}


ROUGH = RoughGradient(Signature("rough_grad"), lambda kind: kind.smooth)


@dataclass(frozen=True)
class Shrinking(Claim):
    """|tau x|^2 <= bound |x|^2."""

    kind = "shrinking"
    tau: Fraction
    bound: Fraction

    @classmethod
    def read(cls, stated, evidence):
        return cls(stated.only("kind", "tau", "bound")["tau"].number(), stated["bound"].number())

    def write(self):
        return {"tau": str(self.tau), "bound": str(self.bound)}, {}

    def obligations(self):
        x = Vector.basis("x", "x")
        goal = Fact.of(self.bound * x.squared() - (self.tau * x).squared())
        yield by_combination("the toy", Statement({}, [goal]), Combination({}))

    def summary(self):
        about = Summary(method="shrink", class_="vectors", parameters={"tau": self.tau})
        return about | Summary(evidence="certificate", bound=self.bound)


def shrinking_wording(claim):
    return f"Scaling by {claim.tau} multiplies a square by at most {claim.bound}."


def shrinking_blocks(claim):
    return [say(Words(shrinking_wording(claim)))]


def shrunk(tau, _):
    claim = Shrinking(tau, tau**2)
    assert objection(claim) is None
    return Answer.of(claim)


class ShrinkingEngine(Engine):
    def names(self, given):
        return ("tau",)

    def pose(self, given, rate=None):
        return Pending("vectors", given, partial(shrunk, given["tau"]))

    @staticmethod
    def listing():
        return {"methods": {"shrink": "Scales a vector."}}
