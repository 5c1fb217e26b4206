"""Lists the classes of one function or one operator, which combine by intersection and by sum."""

from ratecert.certificates.axioms.kinds.base import Kind
from ratecert.certificates.format.tables import Table


class _Kinds(Table[Kind]):
    """Besides the listed kinds, any inequalities in braces name the kind that they define."""

    def __getitem__(self, key: str) -> Kind:
        if not key.startswith("{"):
            return super().__getitem__(key)
        from ratecert.certificates.axioms.kinds.own import own_kind

        return own_kind(key)

    def __contains__(self, key: object) -> bool:
        return key in self.places or str(key).startswith("{")


KINDS = _Kinds(
    {
        "convex": "ratecert.certificates.axioms.kinds.convex:CONVEX",
        "strongly-convex": "ratecert.certificates.axioms.kinds.strongly_convex:STRONGLY_CONVEX",
        "smooth": "ratecert.certificates.axioms.kinds.smooth:SMOOTH",
        "smooth-convex": "ratecert.certificates.axioms.kinds.smooth_convex:SMOOTH_CONVEX",
        "smooth-strongly-convex": "ratecert.certificates.axioms.kinds.smooth_strongly_convex:SMOOTH_STRONGLY_CONVEX",
        "pl": "ratecert.certificates.axioms.kinds.pl:PL",
        "lipschitz-convex": "ratecert.certificates.axioms.kinds.lipschitz_convex:LIPSCHITZ_CONVEX",
        "indicator": "ratecert.certificates.axioms.kinds.indicator:INDICATOR",
        "bounded-indicator": "ratecert.certificates.axioms.kinds.bounded_indicator:BOUNDED_INDICATOR",
        "quadratically-bounded": "ratecert.certificates.axioms.kinds.quadratically_bounded:QUADRATICALLY_BOUNDED",
        "rsi-eb": "ratecert.certificates.axioms.kinds.rsi_eb:RESTRICTED_SECANT",
        "weakly-convex": "ratecert.certificates.axioms.kinds.weakly_convex:WEAKLY_CONVEX",
        "smooth-weakly-convex": "ratecert.certificates.axioms.kinds.weakly_convex:SMOOTH_WEAKLY_CONVEX",
        "quadratic-growth": "ratecert.certificates.axioms.kinds.quadratic_growth:QUADRATIC_GROWTH",
        "relatively-smooth": "ratecert.certificates.axioms.kinds.relatively_smooth:RELATIVELY_SMOOTH",
        "quadratic": "ratecert.certificates.axioms.kinds.quadratic:QUADRATIC",
        "monotone": "ratecert.certificates.axioms.kinds.monotone:MONOTONE",
        "strongly-monotone": "ratecert.certificates.axioms.kinds.strongly_monotone:STRONGLY_MONOTONE",
        "cocoercive": "ratecert.certificates.axioms.kinds.cocoercive:COCOERCIVE",
        "lipschitz": "ratecert.certificates.axioms.kinds.lipschitz:LIPSCHITZ",
        "nonexpansive": "ratecert.certificates.axioms.kinds.nonexpansive:NONEXPANSIVE",
        "inexact": "ratecert.certificates.axioms.kinds.access:INEXACT",
        "blockwise": "ratecert.certificates.axioms.kinds.access:BLOCKWISE",
        "linear-map": "ratecert.certificates.axioms.kinds.access:LINEAR_MAP",
    }
)
