import pytest

import ratecert


@pytest.fixture
def audit(tmp_path):
    def audited(text, name="paper.tex", **options):
        (tmp_path / name).write_text(text)
        return ratecert.audit(tmp_path / name, **options)

    return audited


@pytest.fixture
def verdicts(audit, tmp_path):
    """Judge displays that are each shown after the comments. One that opens with % is more comments.

    Whatever is decided must replay from the saved file.
    """

    def comment_lines(comments):
        return [f"% ratecert: {comment.strip()}" for comment in comments.split("; ") if comment]

    def judged(comments, *displays):
        lines = [r"\DeclareMathOperator{\E}{\mathbb{E}}", *comment_lines(comments)]
        for display in displays:
            shown = [f"% ratecert: show s\n\\begin{{align}}{display}\\end{{align}}"]
            lines += comment_lines(display[1:]) if display.startswith("%") else shown
        found = [step.verdict for step in audit("\n".join(lines), out=tmp_path / "saved.json").steps]
        if set(found) != {"unknown"}:
            assert ratecert.check(tmp_path / "saved.json").verdict == "proved"
        return " ".join(found)

    return judged
