"""Keeps the macros that are in force, as groups open and close."""

import re
from dataclasses import dataclass, field, replace

from ratecert.verify.audit.readers.latex.definitions import BUILT_IN, Macro, primitives
from ratecert.verify.audit.readers.latex.tokens import PRIMITIVE, Stream, Token, text_of

MAX_GROUPS = 255
_GROUPS = {"{": "}", r"\bgroup": "}", r"\begingroup": r"\endgroup", r"\[": r"\]", r"\(": r"\)"}
BOUNDS = (*_GROUPS, *_GROUPS.values(), r"\egroup", "$", "$$")


@dataclass
class Group:
    """A group remembers what its definitions replaced. One that is not `certain` may be a mere argument."""

    closing: str
    certain: bool
    replaced: dict[str, Macro | None] = field(default_factory=dict)


class Scopes:
    def __init__(self) -> None:
        self.macros: dict[str, Macro] = {}
        self.groups: list[Group] = []

    def define(self, name: str, macro: Macro, token: Token, *, is_global: bool = False) -> None:
        # A character of ASCII takes a definition only once \catcode has made it active, and that is reported.
        if name.isascii() and not name.startswith("\\"):
            return
        if token.doubt and not macro.doubt:
            macro = replace(macro, doubt=f"the meaning of {name} is in doubt: {token.doubt}")
        if is_global:
            for group in self.groups:
                group.replaced.pop(name, None)
        elif self.groups:
            self.groups[-1].replaced.setdefault(name, self.macros.get(name))
        self.macros[name] = macro

    def declare(self, name: str, macro: Macro, token: Token, *, is_global: bool, may_repeat: bool) -> None:
        """Define the name, as far as the command that the token is would do so for a name that is taken."""
        old = self.macros.get(name)
        old = None if old and old.alias in (r"\relax", r"\undefined", r"\@undefined") else old
        if token.text.lower().startswith(r"\provide") and (old or name in BUILT_IN):
            return
        is_second = token.text == r"\newcommand" and not (may_repeat or token.doubt)
        if is_second and old and text_of(old.body) != text_of(macro.body):
            macro = replace(macro, doubt=rf"{name} is defined twice by \newcommand")
        self.define(name, macro, token, is_global=is_global)

    def let(self, token: Token, stream: Stream, *, is_global: bool) -> None:
        name = stream.word()
        stream.takes("=")
        meant = [stream.waiting.pop()] if token.text == r"\let" and stream.peek() else stream.argument()
        meant = [part for part in meant if part.text != " "][:1]
        known = self.macros.get(meant[0].text) if meant and meant[0].depth != PRIMITIVE else None
        macro = known or Macro(primitives(token, *(part.text for part in meant)))
        self.define(name, macro, token, is_global=is_global)

    def set_flag(self, name: str, token: Token, value: bool | None, *, is_global: bool = False) -> None:
        doubt = f"the value of {name} is not known" if value is None else ""
        self.define(
            name,
            Macro(primitives(token, r"\iftrue" if value else r"\iffalse"), doubt=doubt),
            token,
            is_global=is_global,
        )

    def flag(self, name: str) -> bool | None:
        macro = self.macros.get(name)
        return None if macro is None or macro.doubt else {r"\iftrue": True, r"\iffalse": False}.get(macro.alias)

    def pass_bound(self, token: Token, previous: str) -> None:
        """Open or close a group. Braces after a command that is not known may only hold its argument."""
        text = token.text
        if text in _GROUPS:
            is_argument = text == "{" and re.fullmatch(r"[}\]]|\\[A-Za-z@]+", previous) is not None
            self.open(_GROUPS[text], certain=not (is_argument or token.doubt))
        elif text[0] == "$" and not (self.groups and self.groups[-1].closing == text):
            self.open(text, certain=False)
        else:
            self.close("}" if text == r"\egroup" else text, token)

    def open(self, closing: str, *, certain: bool = True) -> None:
        self.groups.append(Group(closing, certain))
        # Groups that nothing closes would otherwise make each closing slow.
        del self.groups[:-MAX_GROUPS]

    def close(self, closing: str, token: Token) -> None:
        """End the innermost group that this closes, and any that were left open inside it."""
        if not any(group.closing == closing for group in reversed(self.groups)):
            return
        while True:
            group = self.groups.pop()
            is_certain = group.certain and group.closing == closing and not token.doubt
            for name, old in group.replaced.items():
                inner = self.macros.pop(name)
                if old is not None:
                    self.macros[name] = old
                if not is_certain:
                    doubt = inner.doubt or f"{name} is defined in a group whose reach is not clear"
                    self.define(name, replace(inner, doubt=doubt), token)
            if group.closing == closing:
                return
