"""Holds the closed vocabulary of a display's words. A word that is not in it is not understood."""

import re
from collections.abc import Iterator, Sequence

CHECKED, ASSUMED, LOCAL, UNLABELLED, EVERY, UNCLEAR = "since", "set", "if", "", "all", "unclear"
# A condition within a reason may be that reason's alone, so it is no hypothesis of the link.
INNER = "inner"
# These are kinds of phrase only, which no remark has.
AND, THEN, SO, SUCH, FACT, LOGICAL, UNKNOWN = "and", "then", "so", "such", "fact", "logical", "unknown"
_PHRASES = {
    CHECKED: "since, by, because, because of, as, using, use, from, due to, see, cf, via, applying, apply, recalling",
    ASSUMED: """set, setting, let, letting, with, where, assume, assuming, suppose, supposing, take, taking, choose,
        choosing, assume that, assuming that, suppose that, define, defining""",
    LOCAL: """if, when, whenever, provided, provided that, as long as, so long as, as soon as, given, given that,
        in case, in case that, in the case, in the case that, under the condition, under the condition that,
        on condition that, under the assumption that""",
    EVERY: "for, for all, for every, for each, for any, for arbitrary, forall",
    AND: "and",
    THEN: "then",
    SUCH: "such that, s t, satisfying",
    SO: """so, hence, thus, therefore, consequently, also, moreover, furthermore, further, similarly, likewise, now,
        next, finally, again, once more, but, indeed, clearly, in particular, that is, i e, we have, we get, we obtain,
        it holds, it holds that, it follows that, holds, gives, yields, which gives, which yields, so that,
        on the other hand, on the one hand, as well, as claimed, as desired, as required, note that, recall that""",
    FACT: """a s, almost surely, with respect to, c s, am gm, p l, cauchy, schwarz, schwartz, bunyakovsky, young,
        jensen, holder, hölder, minkowski, bernoulli, taylor, pythagoras, fenchel, bregman, polyak, lojasiewicz,
        łojasiewicz, lipschitz, lipschitzness, lip, pl, cs, triangle, inequality, inequalities, ineq, identity,
        smoothness, convexity, conv, concavity, strong, cocoercivity, co coercivity, coercivity, monotonicity,
        continuity, nonexpansiveness, non expansiveness, linearity, unbiasedness, independence, optimality,
        optimality condition, descent, lemma, lem, theorem, thm, corollary, cor, proposition, prop, assumption,
        definition, def, defn, equation, eq, eqn, property, rule, tower, update, step, induction, ind, hypothesis,
        induction hypothesis, ih, telescoping, algebra, expansion, expand, expanding, rearrange, rearranging, reorder,
        simplify, simplifying, substitution, gradient, variance, bounded variance, bound, growth, weak, interpolation,
        geometric series, geometric sum, linearity of expectation, claim, proof, qed, of, the, ref, (ref)""",
    LOGICAL: """or, nor, either, neither, xor, iff, if and only if, only, only if, only when, unless, otherwise, else,
        except, excluding, not, no, never, cannot, fails, fail, false, wrong, contradiction, contradicts, contrary,
        without, for some, some, sometimes, there exists, there exist, there is, there are, exists, exist, suitable,
        suitably, appropriate, certain, at least, at most, large, small, sufficiently, enough, eventually, ultimately,
        asymptotically, in the limit, almost all, almost every, almost, infinitely, finitely, many, most, often,
        with probability, with high probability, probability, w p, w h p, whp, in expectation, in mean, on average,
        in distribution, in law, on the event, conditioned, conditionally, conditional, up to, approximately, approx,
        roughly, nearly, modulo, mod, ignoring, neglecting, until, while, once, after, before, case, cases,
        respectively, resp, subject to, implies, imply, equivalent, equivalently, conversely, whether, maybe,
        perhaps, possibly, conjecture, want, would, even, odd, locally, near, under, valid, onward, onwards, beyond,
        later, in general, in any case, always, grows, tends, converges, limit""",
}
# These add to what went before. The other phrases of their kind draw a conclusion from it.
ADDING = ("also", "moreover", "furthermore", "further", "but", "as well", "again", "now", "next", "finally")
PHRASES = {tuple(phrase.split()): kind for kind, phrases in _PHRASES.items() for phrase in phrases.split(",")}
_LONGEST = max(map(len, PHRASES))
_WORD = re.compile(r"\(ref\)|\\[A-Za-z]+|[^\W\d_]+|[^\w\s.,;:()\[\]'`\"~\u2019\u2013\u2014\\-]")
LABEL = re.compile(r"[(\[](?:[a-z]|[ivx]+|[A-Z]{0,2}\.?\d+(?:\.\d+)*[a-z]?|\*+|\\dagger)'?[)\]]")


def phrases(text: str) -> Iterator[tuple[str, str]]:
    """Yield the phrases of the text with their kinds. A label, punctuation and a number among words are none."""
    text = re.sub(r"['\u2019]s\b", "", LABEL.sub(" ", text.replace("n't", " not")))
    if re.fullmatch(r"[\W\d]*\d[\W\d]*", text):
        yield text.strip(), UNKNOWN
    words, start = _WORD.findall(re.sub(r"\b[A-Z]\.?(?=\d)", "", text).lower()), 0
    while start < len(words):
        lengths = range(min(_LONGEST, len(words) - start), 0, -1)
        length = next((length for length in lengths if tuple(words[start : start + length]) in PHRASES), 1)
        phrase = words[start : start + length]
        is_word = phrase[0].isalpha() or phrase[0] in "&/"
        yield " ".join(phrase), PHRASES.get(tuple(phrase), UNKNOWN if is_word else LOGICAL)
        start += length


def kinds_of(text: str) -> list[str]:
    return [kind for _, kind in phrases(text)]


def is_harmless(texts: Sequence[str]) -> bool:
    """Say whether the words only name a fact. After a word such as "by", any name will do."""
    kinds = [kind for text in texts for kind in kinds_of(text)]
    free = kinds.index(CHECKED) if CHECKED in kinds else len(kinds)
    return {*kinds[:free]} <= {FACT, AND, SO} and {*kinds[free:]} <= {CHECKED, FACT, AND, SO, UNKNOWN}


def has_logic(texts: Sequence[str]) -> bool:
    """Say whether any of the words could restrict or deny what they stand beside."""
    return any(kind in (LOGICAL, LOCAL, EVERY, SUCH, ASSUMED) for text in texts for kind in kinds_of(text))


def not_understood(text: str) -> str:
    return f'the words "{text.strip(" ,.;:")}" are not understood'
