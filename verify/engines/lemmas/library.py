"""Lists the lemmas by name."""

from ratecert.verify.engines.lemmas import agda
from ratecert.verify.engines.lemmas.base import ConcreteLemma
from ratecert.verify.engines.lemmas.concrete import AgdaLemma
from ratecert.verify.engines.lemmas.gd import GdLemma

LEMMAS: dict[str, ConcreteLemma] = {name: AgdaLemma(lemma) for name, lemma in agda.LEMMAS.items()}
LEMMAS |= {f"{method}-pl": GdLemma(method) for method in ("gd", "sgd")}
