"""Writes out the proof of a rate on a finite sum, in the order in which the checker derives it."""

from ratecert.certificates.axioms.finite_sums.base import Condition
from ratecert.certificates.claims.theorem import FiniteSumRate
from ratecert.certificates.format.rationals import DOWN, UP
from ratecert.certificates.text.theorem import finite_sum_wording
from ratecert.render.proofs.derived import axiom_blocks, bounded_number
from ratecert.render.proofs.document import Block, Heading, Math, Name, Words, item, quoted_words, say

_SUBSCRIPTS = {"restart": "the restart, the epoch and the step", "epoch": "the epoch and the step"}
_ERROR = "The error of an estimate has mean 0. Its mean square is at most that of the change of a component's gradient"
_RESTART = {
    "One epoch": [
        r"Under the conditions, $(n - 1) B \le 2/3$ and $3 A (n - 1) C \le 1$. So each step $j < n$ lowers "
        r"$\mathbb{E}\,V + 3 A (n - j) R$ by at least $\gamma\,\mathbb{E}\,V$.",
        r"The second term is 0 at $j = 0$ and at $j = n$. By induction on $j$, the epoch lowers $\mathbb{E}\,V$ by at "
        r"least $\gamma$ times the sum of $\mathbb{E}\,V$ over its $n$ iterates. So it does not raise it.",
    ],
    "One restart": [
        r"By induction the $T_e$ epochs add up. As $V \ge 0$, the sum of $\mathbb{E}\,V$ over all $n T_e$ iterates is "
        r"at most $\mathbb{E}\,V_s/\gamma$. The next restart begins at one of them, drawn uniformly, so "
        r"$\mathbb{E}\,V_{s+1} \le \mathbb{E}\,V_s/(\gamma n T_e)$."
    ],
}
_BALANCE = (
    r"Together these give $\mathbb{E}\,V' \le (1 - \gamma)\,\mathbb{E}\,V - S + A R$. With Young's inequality at the "
    r"weight $2 n$, they also give $R' \le (1 + B) R + C S$. Here "
)
_PROOFS = {
    "svrg": {
        "One step": [
            rf"Let $R$ be the mean squared distance from the snapshot. {_ERROR}, and so at most $L^2 R$.",
            "Take the mean of the descent lemma for $f$, and spend half of the descent on PL.",
            _BALANCE + r"$\gamma = \mu \eta$, $S = \eta (1 - L \eta)\,\mathbb{E}\,\|\nabla f(x)\|^2/2$, "
            r"$A = L^3 \eta^2/2$, $B = 1/(2 n) + L^2 \eta^2$ and $C = 2 \eta (2 n + 1)/(1 - L \eta)$.",
        ],
        **_RESTART,
    },
    "vr-agda": {
        "One step": [
            f"Let $R$ be the mean squared distance of $(x, y)$ from the snapshot. {_ERROR}, and so at most $2 L^2$ "
            "times the squared distance from the snapshot to the point at which it is taken.",
            r"Let $u = \nabla_x f(x, y)$ and $v = \nabla_y f(x', y)$. Take the mean of the descent lemma for $g$, for "
            r"$-f$ in $x$ and for $-f$ in $y$. Add PL for $g$ and in $y$, and the bound on $\|u - \nabla g(x)\|^2$.",
            _BALANCE + r"$\gamma = \mu \tau_1/2$, $S = \mathbb{E}\,(\tau_1 \|u\|^2 + \tau_2 \|v\|^2)/40$, "
            r"$A = L^3 \tau_2^2/5$, $B = 1/(2 n) + 4 L^2 \tau_2^2$ and $C = 40 \tau_2 (2 n + 1)$.",
        ],
        **_RESTART,
    },
    "katyusha": {
        "One step": [
            r"Let $D = F - F_\star$, $U = (1 - 2 \tau) D(y) + 3 L \tau^2 \|z - x_\star\|^2$ and "
            r"$\rho = 2 - (1 - 2 \tau) \theta$. "
            rf"{_ERROR}, and so at most $2 L (f(w) - f(x) - \langle \nabla f(x), w - x \rangle)$.",
            r"Compare $z'$ with $x_\star$, and $y'$ with the mixture $\tau z' + w/2 + (1/2 - \tau) y$. Add the descent "
            r"lemma, Young's inequality, and the convexity of $\psi$ and of $f$. In the mean, "
            r"$\rho D(y') + \theta U' \le D(w) + U$.",
        ],
        "One epoch": [
            r"Let $W_j$ be the sum of the first $j$ weights, and $a_j$ the average so far. By convexity, "
            r"$W_{j+1} D(a_{j+1}) \le W_j D(a_j) + \theta^j D(y_{j+1})$. So by induction on $j$, in the mean, "
            r"$\rho W_j D(a_j) + \theta^j U_j \le W_j D(w) + U_0$.",
            r"At $j = m$ the average is the next $w$, and $V = D(w) + U/W_m$. So the epoch divides $\mathbb{E}\,V$ by "
            r"at least $\min(\rho, \theta^m)$. Repeated squaring bounds $\theta^m$ from below.",
        ],
        "The start": [
            r"Strong convexity gives $\mu \|w - x_\star\|^2 \le 2 D(w)$, and induction gives $W_m \ge m$. So at rest "
            r"$U \le (1 + 2 m) D(w) \le 3 W_m D(w)$."
        ],
    },
}


def _condition(condition: Condition) -> Block:
    left, right = Math(bounded_number(condition.left, UP)), Math(bounded_number(condition.right, DOWN))
    return item(Words(condition.text), ": the left side is ", left, " and the right ", right, ".")


def finite_sum_blocks(claim: FiniteSumRate) -> list[Block]:
    theorem = claim.theorem
    opening = (
        f"The checker derives all that follows from these, at the claim's numbers. The subscripts count "
        f"{_SUBSCRIPTS[theorem.round]}. A name that ends in "
    )
    blocks = [
        Heading("Statement"),
        *quoted_words(finite_sum_wording(claim)),
        *axiom_blocks(claim.from_the_axioms(), opening, Name("_i"), " is that of a component, whose index comes last."),
        Heading("Conditions"),
        *map(_condition, theorem.conditions()),
    ]
    for heading, paragraphs in _PROOFS[theorem.name].items():
        blocks += [Heading(heading), *map(say, paragraphs)]
    forecast = " Repeated squaring, with each product rounded up, gives the forecast." if claim.forecast else ""
    return [
        *blocks,
        Heading("Conclusion"),
        say(
            f"The factor of one {theorem.round} is ${bounded_number(theorem.rate(), UP)}$, and the rate claimed is no "
            f"smaller. Induction on $s$ gives the bound after every {theorem.round}.{forecast}"
        ),
    ]
