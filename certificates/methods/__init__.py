"""Lists the built-in methods. Each step is plain arithmetic, which is traced for the proof and executed on arrays."""

from functools import cache
from importlib import import_module

from ratecert.certificates.format.tables import Table
from ratecert.certificates.methods.base import Method

_MIN_MAX = ("two-sided-pl", "strongly-convex-concave")
_STRONGLY_CONVEX, _CONVEX = ("strongly-convex", "convex"), ("convex", "strongly-convex")
_STRONGLY_MONOTONE = ("strongly-monotone", "monotone")
_FINITE = ("finite-sum-strongly-convex", "finite-sum-strongly-convex+convex")
# Each step is named by its module and its function, and has its classes.
_CLASSES = {
    "min_max:agda": _MIN_MAX,
    "min_max:gda": _MIN_MAX,
    "gradient:gd": ("pl", *_STRONGLY_CONVEX, "smooth", "rsi-eb", "quadratic"),
    "gradient:sgd": ("pl", *_STRONGLY_CONVEX, "smooth", "rsi-eb", "quadratic"),
    "gradient:heavy_ball": (*_STRONGLY_CONVEX, "quadratic"),
    "gradient:nesterov": (*_STRONGLY_CONVEX, "quadratic"),
    "gradient:triple_momentum": ("strongly-convex",),
    "gradient:accelerated_gradient": _CONVEX,
    "gradient:ogm": _CONVEX,
    "gradient:silver": _CONVEX,
    "gradient:subgradient": ("lipschitz-convex",),
    "splitting:proximal_point": (*_CONVEX, *_STRONGLY_MONOTONE),
    "splitting:prox_gradient": _STRONGLY_CONVEX,
    "splitting:projected_gradient": ("strongly-convex+indicator", "convex+indicator"),
    "splitting:fista": _CONVEX,
    "splitting:douglas_rachford": (*_STRONGLY_CONVEX, *_STRONGLY_MONOTONE),
    "splitting:davis_yin": _CONVEX,
    "structured:admm": (*_STRONGLY_CONVEX, *_STRONGLY_MONOTONE),
    "structured:chambolle_pock": ("convex+convex+linear-map", "strongly-convex+convex+linear-map"),
    "structured:frank_wolfe": ("convex+bounded-indicator",),
    "structured:mirror_descent": ("relatively-smooth",),
    "structured:coordinate_descent": ("strongly-convex&blockwise", "convex&blockwise", "pl&blockwise"),
    "structured:steepest_descent": (*_STRONGLY_CONVEX, "pl"),
    "operators:forward": (*_STRONGLY_MONOTONE, "cocoercive"),
    "operators:extragradient": _STRONGLY_MONOTONE,
    "operators:ogda": _STRONGLY_MONOTONE,
    "operators:forward_reflected_backward": _STRONGLY_MONOTONE,
    "operators:fast_extragradient": ("monotone", "strongly-monotone"),
    "operators:halpern": ("nonexpansive",),
    "operators:krasnoselskii_mann": ("nonexpansive",),
    "loopless:saga": _FINITE,
    "loopless:l_svrg": (*_FINITE, "finite-sum-pl"),
    "loopless:l_vr_agda": tuple(f"finite-sum-{name}" for name in _MIN_MAX),
}


@cache
def _method(name: str, place: str) -> Method:
    module, step = place.split(":")
    return Method.of(name, getattr(import_module(f"{__name__}.{module}"), step), *_CLASSES[place])


class _Methods(Table[Method]):
    def __getitem__(self, key: str) -> Method:
        return _method(key, self.places[key])


METHODS = _Methods({place.partition(":")[2].replace("_", "-"): place for place in _CLASSES})
