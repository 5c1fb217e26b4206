"""Reads terms in prefix form, where each letter has a fixed kind."""

import re

from ratecert.certificates.format.prefix import from_prefix

# X and Y are never known. The iterate w_k is known at time k, the noise e_k at k + 1, and r_k has a random start.
KINDS = dict.fromkeys("ijkmn", "index") | dict.fromkeys("uvxyz", "vector") | dict.fromkeys("AB", "matrix")
KINDS |= dict.fromkeys("XY", "scalar@never") | {"G": "random"}
KINDS |= {"w_{#}": "scalar@0+0", "e_{#}": "scalar@0+1", "r_{#}": "scalar@0+0!"}


def term(text):
    """A name that is spelt with its kind keeps that kind."""

    def typed(match):
        kind = KINDS.get(match[0].rstrip("'"))
        return f"{kind}:{match[0]}" if kind else match[0]

    return from_prefix(re.sub(r"[^\s()]+", typed, text))
