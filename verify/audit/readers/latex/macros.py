"""Expands the author's macros, and takes in the files that they name. Nothing else of TeX is run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ratecert.certificates.core.errors import quoted
from ratecert.verify.audit.readers.latex.tokens import Text, Token

MAX_DEPTH, MAX_EXPANDED, MAX_FILES, MAX_CHARACTERS = 40, 500_000, 200, 4_000_000
# A token of this depth means what it does in TeX itself, whatever has been defined since.
PRIMITIVE = -1
NEW = (r"\newcommand", r"\renewcommand", r"\providecommand", r"\DeclareRobustCommand")
UNREAD = ("verbatim", "verbatim*", "Verbatim", "lstlisting", "minted", "comment")


@dataclass(frozen=True)
class Macro:
    """A macro has a body and `count` arguments. A `paired` delimiter may take a star or a size."""

    body: Sequence[Token]
    count: int = 0
    default: Sequence[Token] | None = None
    paired: bool = False


class Stream:
    def __init__(self, tokens: Sequence[Token]) -> None:
        self.waiting = list(reversed(tokens))

    def peek(self) -> str:
        while self.waiting and (self.waiting[-1].text == " " or _is_remark(self.waiting[-1])):
            self.waiting.pop()
        return self.waiting[-1].text if self.waiting else ""

    def takes(self, text: str) -> bool:
        return self.peek() == text and bool(self.waiting.pop())

    def up_to(self, closing: str) -> list[Token]:
        found, depth = [], 0
        while self.waiting and ((token := self.waiting.pop()).text != closing or depth):
            found.append(token)
            depth += (token.text == "{") - (token.text == "}")
        return found

    def argument(self) -> list[Token]:
        return self.up_to("}") if self.takes("{") else [self.waiting.pop()] if self.waiting else []

    def option(self) -> list[Token] | None:
        return self.up_to("]") if self.takes("[") else None

    def word(self) -> str:
        return "".join(token.text for token in self.argument()).strip()


def _is_remark(token: Token) -> bool:
    return token.text.startswith("%") and "ratecert" not in token.text.lower()


class Expander:
    """An expander replaces macros by their bodies. `\\begin{name}` and `\\end{name}` come out as single tokens."""

    def __init__(self) -> None:
        self._macros: dict[str, Macro] = {}
        self._expanded = self._files = self._characters = 0
        self.warnings: list[str] = []

    def _define(self, token: Token, stream: Stream) -> None:
        stream.takes("*")
        name, made = stream.word(), token.spelt
        if token.text in NEW:
            count = "".join(part.text for part in stream.option() or ()).strip()
            default = stream.option()
            macro = Macro(stream.argument(), int(count[0]) if count[:1].isdecimal() else 0, default)
        elif token.text == r"\DeclareMathOperator":
            macro = Macro([made(r"\operatorname"), made("{"), *stream.argument(), made("}")])
        elif token.text == r"\DeclarePairedDelimiter":
            left, right = stream.argument(), stream.argument()
            macro = Macro([made(r"\left"), *left, made("#"), made("1"), made(r"\right"), *right], 1, paired=True)
        elif token.text == r"\let":
            stream.takes("=")
            meant = stream.argument()
            macro = self._macros.get(meant[0].text if meant else "") or Macro(
                [t._replace(depth=PRIMITIVE) for t in meant]
            )
        else:
            count = "".join(part.text for part in stream.up_to("{"))
            macro = Macro(stream.up_to("}"), count.count("#"))
        if token.text != r"\providecommand" or name not in self._macros:
            self._macros[name] = macro

    def _expansion(self, token: Token, macro: Macro, stream: Stream) -> list[Token]:
        if macro.paired and not stream.takes("*"):
            stream.option()
        arguments = [] if macro.default is None else [stream.option() or macro.default]
        arguments += [stream.argument() for _ in range(macro.count - len(arguments))]
        found, body = list[Token](), iter(macro.body)
        for part in body:
            if part.text == "#" and (number := next(body, part).text) in list("123456789")[: len(arguments)]:
                found += arguments[int(number) - 1]
            else:
                found.append(token._replace(text=part.text, depth=PRIMITIVE if part.depth < 0 else token.depth + 1))
        self._expanded += len(found) + 1
        if token.depth >= MAX_DEPTH or self._expanded > MAX_EXPANDED:
            raise token.fault(
                f"the macro {token.text} is recursive, or expands past the limit of {MAX_EXPANDED:,} tokens"
            )
        return found

    def _taken_in(self, token: Token, name: str) -> list[Token]:
        """Return the tokens of a file in the document's own folder. A package that is not there is one of TeX's."""
        outer, is_package = [token.source], token.text == r"\usepackage"
        while outer[-1].within:
            outer.append(outer[-1].within)
        if outer[-1].path is None:
            return []
        folder, endings = outer[-1].path.parent, [".sty"] if is_package else [".tex", ""]
        try:
            paths = [(folder / f"{name}{ending}").resolve() for ending in endings]
            path = next((path for path in paths if path.is_relative_to(folder) and path.is_file()), None)
        except (OSError, ValueError, RuntimeError):
            paths, path = [], None
        if path is None:
            inside = all(path.is_relative_to(folder) for path in paths)
            cause = "was not found" if inside else "lies outside the document's folder, so name it with --macros"
            if not (is_package and inside):
                self.warnings.append(str(token.fault(f"{quoted(name)} {cause}")))
            return []
        if path in (text.path for text in outer):
            raise token.fault(f"{quoted(name)} takes itself in, so the files go round in a loop")
        text = Text.read(path, str(Path(outer[-1].name).parent / path.relative_to(folder)), token.source)
        self._files, self._characters = self._files + 1, self._characters + len(text.content)
        if self._files > MAX_FILES or self._characters > MAX_CHARACTERS:
            raise token.fault(f"the document is past the limit of {MAX_FILES} files or {MAX_CHARACTERS:,} characters")
        return text.tokens()

    @staticmethod
    def _skip_false(stream: Stream) -> None:
        depth = 1
        while depth and stream.waiting:
            text = stream.waiting.pop().text
            depth += (text.startswith(r"\if") and text != r"\iff") - (text == r"\fi" or (text, depth) == (r"\else", 1))

    def expanded(self, tokens: Sequence[Token]) -> Iterator[Token]:
        stream = Stream(tokens)
        while stream.waiting:
            token = stream.waiting.pop()
            if (text := token.text)[0] != "\\":
                yield token
            elif text in self._macros and token.depth != PRIMITIVE:
                stream.waiting += reversed(self._expansion(token, self._macros[text], stream))
            elif text in (*NEW, r"\def", r"\gdef", r"\let", r"\DeclareMathOperator", r"\DeclarePairedDelimiter"):
                self._define(token, stream)
            elif text in (r"\input", r"\include", r"\subfile", r"\usepackage"):
                stream.option()
                named = stream.word() if stream.peek() == "{" else "".join(part.text for part in stream.up_to(" "))
                for name in reversed(named.split(",")):
                    stream.waiting += reversed(self._taken_in(token, name.strip()))
            elif text == r"\iffalse":
                self._skip_false(stream)
            elif text == r"\verb" and stream.waiting:
                stream.up_to(stream.waiting.pop().text)
            elif text in (r"\newenvironment", r"\renewenvironment"):
                _ = stream.word(), stream.option(), stream.option(), stream.argument(), stream.argument()
            elif text not in (r"\begin", r"\end"):
                yield token
            elif (name := stream.word()) in UNREAD and text == r"\begin":
                while stream.waiting and (stream.waiting.pop().text != r"\end" or stream.word() != name):
                    pass
            else:
                yield token.spelt(f"{text}{{{name}}}")
