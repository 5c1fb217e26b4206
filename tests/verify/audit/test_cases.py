"""Holds displays with several conditions, which may be cases, steps, or parts of one hypothesis."""

import pytest

FIRST_CASE = r"0 &\le a^2 \intertext{%s} |a| &= a. "


@pytest.mark.parametrize(
    "display",
    [
        r"\min\{g, c\} &= g && \text{if } g \le c, \\ &= g && \text{if } g > c",
        r"|a| &= a && \text{for } a \ge 0, \\ &= a && \text{for } a < 0",
        r"|a| &= a \quad \text{when } 0 \le a \\ &= a \quad \text{if } a \in [-1,0]",
        r"\max\{a,b\} &= a \quad \text{if } a \ge b \\ &\le a \quad \text{if } b > a",
        r"|a| &= a \quad \text{with } a \ge 0 \\ &= a \quad \text{with } a \le 0",
        r"|a| &= a \quad \text{if } a = 0 \\ &= a \quad \text{if } a \ne 0",
    ],
)
def test_two_cases_of_one_left_side_are_no_chain(verdicts, display):
    assert verdicts("", display) == "proved unknown"


@pytest.mark.parametrize(
    "display",
    [
        r"\eta^2 L &\le \eta && \text{if } \eta \le 1/L \\ &\le 1 && \text{if } \eta \le 1",
        r"a^2 b &\le a^2 && \text{if } b \le 1 \\ &\le 1 && \text{if } 0 \le a \le 1",
        r"a^3 &\le a^2 && \text{if } a \le 1 \\ &\le a && \text{if } 0 \le a \le 1",
    ],
)
def test_a_chain_may_narrow_its_conditions(verdicts, display):
    assert verdicts(r"assume L > 0, \eta > 0", display) == "proved proved"


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (r"If $a \ge 0$, then", r"\intertext{For $a \le 0$ we have} |a| &= a", "refuted"),
        (r"For $a \ge 0$,", r"\intertext{When $a \le 0$ we have} |a| &= a", "refuted"),
        (r"With $a \ge 0$,", r"\intertext{If $a \le 0$ we have} |a| &= a", "refuted"),
        (r"If $a \ge 0$, then", r"\\ |a| &= a \quad \text{if } a \le 0", "refuted"),
        (r"If $a \ge 0$, then", r"\intertext{If $a < 0$, then} |a| &= -a", "proved"),
        (r"If $a \ge 0$, then", r"\intertext{For all $a$ we have} |a| &= a", "unknown"),
        (r"If $a \ge 0$, then", r"\intertext{For all $a$ we have} |a| &\ge a", "proved"),
        (r"Let $a = 1$. Then", r"\intertext{For any $a$ we have} a^2 &= a", "unknown"),
        (r"If $a \ge 0$, then", r"\\ |a| &= a \quad \text{for all } a", "unknown"),
        (r"For all $b, a \ge 0$,", r"\intertext{For all $a$,} |a| &= a", "unknown"),
        (r"For $a \ge 0$,", r"\intertext{For $a \le 0$,} &= 0", "unknown"),
        (r"If $a \ge 0$, then", r"\intertext{If $b \ge 0$, then} ab &\ge 0", "unknown"),
        (r"If $a \ge 0$, then", r"\intertext{On the other hand,} |a| &= a", "unknown"),
        (r"For $a = 0$,", r"\intertext{and by induction} a &\le 0", "unknown"),
        (r"If $a \ge 0$, then", r"\intertext{Adding to both sides,} |a| + 1 &= a + 1", "proved"),
        (r"If $a \ge 0$, then", r"\\ ab &\ge 0 \quad \text{if } b \ge 0", "proved"),
    ],
)
def test_a_later_condition_on_the_same_names_ends_an_earlier_one(verdicts, first, second, expected):
    assert verdicts("", FIRST_CASE % first + second) == f"proved proved {expected}"


@pytest.mark.parametrize(
    ("assumed", "claim"),
    [
        (r"a_k &\le 1, \\ b_k &\le 1, \quad k \ge 1", r"a_0 \le 1"),
        (
            r"c &\le 1 \intertext{If $a \ge 0$, then} d &\le 1 \intertext{If $b \ge 0$, then} e &\le 1",
            r"e \le 1 \quad \text{if } b \ge 0",
        ),
    ],
)
def test_an_assumed_row_is_not_freed_of_a_condition_that_may_be_its_own(audit, assumed, claim):
    lines = ["% ratecert: assume", rf"\begin{{align}} {assumed} \end{{align}}", "% ratecert: show s", rf"\[ {claim} \]"]
    assert audit("\n".join(lines)).verdict != "proved"


@pytest.mark.parametrize(
    "later",
    [
        [r"\eta\mu = 1 \quad \text{for } \eta = \frac{2}{L+\mu}"],
        [r"\eta\mu = 1 \quad \text{if } \eta = \frac{2}{L+\mu}"],
        [r"%assume \eta = \frac{2}{L+\mu}", r"\eta\mu = 1"],
        [r"%given \eta = \frac{2}{L+\mu}", r"\eta\mu = 1"],
        [r"\eta L \le 1 \quad \text{with } \eta \in (0, 2/L)"],
        [r"\eta L \le 1 \quad \text{for } \eta > 0"],
        [r"\text{Let } \eta \le 2/L \\ \eta L \le 1"],
    ],
)
def test_a_choice_of_a_row_ends_at_a_later_condition_on_its_name(verdicts, later):
    assert verdicts(r"assume 0 < \mu \le L", r"\eta L = 1 \quad \text{with } \eta = 1/L", *later) == "proved unknown"


def test_a_bound_of_a_row_ends_at_a_later_one(verdicts):
    rows = r"\min\{a,b\} &= a \quad \text{where } a \le b \\ \min\{a,b\} &= a \quad \text{where } b \le a"
    assert verdicts("", rows) == "proved unknown"


def test_a_choice_outlasts_its_own_row_and_a_condition_on_other_names(verdicts):
    rows = r"1 \le \eta L &\le 1 \quad \text{with } \eta \le 1/L, \eta \ge 1/L \\ \eta L a &\le a \text{ if } a \ge 0"
    assert verdicts("assume L > 0", rows) == "proved proved proved"


def test_a_setting_after_the_name_of_a_fact_is_no_hypothesis(verdicts):
    rows = r"2ab &\le 2a^2 + b^2/2 && \text{(Young's inequality with $\beta = 2$)} \\ \beta a^2 &\le 2a^2"
    assert verdicts(r"assume 0 < \beta < 3", rows) == "proved unknown"


@pytest.mark.parametrize(
    ("before", "after", "claim", "expected"),
    [
        (r"For $k \ge 1$,", "", r"a_K \le a_0", "unknown"),
        (r"For $k \ge 1$,", "", r"a_K \le a_1 \text{ for } K \ge 1", "proved"),
        (r"For all $k \ge k_0$,", "", r"a_K \le a_0", "unknown"),
        (r"For $k = 0, \dots, K-1$,", "", r"a_K \le a_0", "proved"),
        ("", r"for all $k \ge 1$.", r"a_K \le a_0", "unknown"),
        (r"There exists $k$ such that", "", r"a_1 \le a_0", "unknown"),
        (r"There exists $L > 0$ such that", "", r"a_1 \le a_0", "proved"),
        ("", r"for some $k \le K$.", r"a_1 \le a_0", "unknown"),
        ("", r"when $k$ is large enough.", r"a_1 \le a_0", "unknown"),
        ("", r"for all $k \in \mathbb N_{+}$.", r"a_1 \le a_0", "unknown"),
        ("", r"for all $k \in \mathcal S$.", r"a_1 \le a_0", "unknown"),
        ("", r"for all $k \in \mathbb N$.", r"a_1 \le a_0", "proved"),
        ("", r"for every positive integer $k$.", r"a_1 \le a_0", "unknown"),
        ("", r"for all but finitely many steps.", r"a_1 \le a_0", "unknown"),
        (r"For even $k$,", "", r"a_2 \le a_1", "unknown"),
        (r"If $k$ is a good step, then", "", r"a_2 \le a_1", "unknown"),
        (r"After $k_0$ iterations,", "", r"a_1 \le a_0", "unknown"),
        (r"At every iteration $k$, we have", "", r"a_1 \le a_0", "proved"),
        (r"At every iteration $k \ge 1$, we have", "", r"a_1 \le a_0", "unknown"),
        (r"If $a_k \ge 1$, then", "", r"a_1 \le a_0", "unknown"),
        (r"If $H \mid k$,", "", r"a_2 \le a_1", "unknown"),
        (r"If the step is accepted, then", "", r"a_1 \le a_0", "unknown"),
        (r"At every synchronization step,", "", r"a_1 \le a_0", "unknown"),
        (r"If the step size is constant,", "", r"a_1 \le a_0", "proved"),
        (r"For all k >= 1,", "", r"a_1 \le a_0", "unknown"),
        (r"For all $k \ge 1$, the following holds.", "", r"a_1 \le a_0", "unknown"),
        ("", r"and \[ b_k \le 1 \] for all $k \ge 2$.", r"a_1 \le a_0", "unknown"),
        ("", "\nfor all k $\\ge$ 2.", r"a_1 \le a_0", "unknown"),
        ("", "except at restarts.", r"a_1 \le a_0", "unknown"),
        ("After the first phase,", "", r"a_1 \le a_0", "unknown"),
        ("After rearranging,", "", r"a_1 \le a_0", "proved"),
        (r"With probability at least $1 - \delta$,", "", r"a_1 \le a_0", "unknown"),
        ("", "with probability $1/2$.", r"a_1 \le a_0", "unknown"),
        ("With probability one,", "", r"a_1 \le a_0", "proved"),
        ("", "%\n\\noindent for $k \\ge 1$.", r"a_1 \le a_0", "unknown"),
        ("", r"\vspace{-2mm} \emph{for even} $k$.", r"a_2 \le a_1", "unknown"),
        ("", r"$\forall k \ge 1$.", r"a_1 \le a_0", "unknown"),
        ("", r"\[ b_k \ge 0 \] for $k \ge 1$.", r"a_1 \le a_0", "unknown"),
        (r"For $k$ from $1$ to $K$,", "", r"a_1 \le a_0", "unknown"),
        (r"If $x_k \in C$,", "", r"a_1 \le a_0", "unknown"),
        ("Between two restarts,", "", r"a_1 \le a_0", "unknown"),
        ("", r"Next, for some $k$ we go on.", r"a_1 \le a_0", "proved"),
    ],
)
def test_a_cited_display_keeps_to_the_steps_of_its_sentence(audit, before, after, claim, expected):
    lines = [before, "% ratecert: cite lemma", r"\[ a_{k+1} \le a_k \]", after, "% ratecert: show s", rf"\[ {claim} \]"]
    assert audit("\n".join(lines)).verdict == expected


@pytest.mark.parametrize(
    "display",
    [
        r"(a+b)^2 \le a^2+b^2 \quad \text{where } (a+b)^2 = a^2+b^2 \text{ by expanding}",
        r"L\eta \le 1/2 \quad \text{(by the definition $\eta := 1/(2L)$)}",
        r"2ab \le a^2 + b^2/\eta \quad \text{(by Young's inequality for $\eta = 1$)}",
        r"\eta^2 \le \eta \quad \text{(by Lemma 2, which holds for $\eta \in [0,1]$)}",
        r"L\eta \le 1 \quad \text{(for $\eta \le 1/L$)} \qquad\text{and}\qquad 1 - L\eta \ge 1/2",
        r"L\eta &\le 1 \quad \text{if } \eta \le 1/L, & 1 - L\eta &\ge 1/2",
        r"\intertext{For $\eta \le 1/L$, $1 - L\eta \ge 1/2$, hence} 2 - 2L\eta &\ge 1",
        r"\intertext{Combining this with $ab \le 0$ gives} (a+b)^2 &\le a^2+b^2",
        r"L\eta \le 1 \quad \text{where } c := \eta - L\eta^2/2 \ge \eta/2",
    ],
)
def test_a_claim_or_a_reason_beside_a_row_is_no_hypothesis(verdicts, display):
    assert set(verdicts(r"assume L > 0, \eta > 0", display).split()) in ({"unknown"}, {"refuted"})


@pytest.mark.parametrize(
    "display",
    [
        r"c \ge 0 \quad \text{where } c := a^2 + b^2 \ge 0",
        r"L\eta \le 1 \quad \text{with } \eta = 1/L \text{ by Lemma 2}",
        r"L\eta \le 1 \quad \text{by Lemma 2 for } \eta \le 1/L",
        r"\intertext{If $a \ge 0$, $b \ge 0$, then} ab &\ge 0",
    ],
)
def test_a_condition_beside_a_reason_or_in_a_list_still_counts(verdicts, display):
    assert verdicts(r"assume L > 0, \eta > 0", display) == "proved"


def test_an_update_in_place_ends_the_value_before_it(audit):
    rows = r"\begin{align} x_{t+1} &= x_t - g_t \\ x_{t+1} &= \Pi_C(x_{t+1}) \end{align}"
    lines = ["% ratecert: let", rows, "% ratecert: show s", r"\[ \|x_{t+1} - x_t\| = \|g_t\| \]"]
    assert audit("\n".join(lines)).verdict == "unknown"


@pytest.mark.parametrize("hypothesis", [r"\forall m, t", r"\text{ for } m = 1, \dots, M"])
def test_a_quantified_superscript_is_an_index(verdicts, hypothesis):
    assert verdicts(rf"assume \|g_t^m\| \le G, {hypothesis}", r"\sum_{j=1}^M \|g_t^j\| \le MG") == "proved"


def test_a_range_in_the_text_holds_for_any_counter(audit):
    lines = [
        r"For $s \ge 1$,",
        "% ratecert: assume",
        r"\[ a_{s+1} \le a_s \]",
        "% ratecert: show s",
        r"\[ a_1 \le a_0 \]",
    ]
    assert audit("\n".join(lines)).verdict == "unknown"


def test_a_comment_does_not_end_the_sentence_of_a_display(audit):
    assert audit("\n".join(["% ratecert: show s", r"\[ a^2 \le a \]", "%", r"for $a \in [0,1]$."])).verdict == "unknown"


@pytest.mark.parametrize(
    ("definition", "inside", "outside"),
    [(r"a_k = 1, k \ge 1", "a_2 = 1", "a_0 = 1"), (r"h(x) = x^2/2, \quad |x| \le 1", "h(1) = 1/2", "h(4) = 8")],
)
def test_a_definition_holds_only_on_the_range_beside_it(verdicts, definition, inside, outside):
    first, second = verdicts(f"let {definition}", inside, outside).split()
    assert (first, second != "proved") == ("proved", True)


def test_a_defined_function_keeps_to_the_domain_in_its_sentence(audit):
    lines = [r"For $x \ge 0$ define", "% ratecert: let", r"\[ h(x) = x \]", "% ratecert: show s", r"\[ h(-1) = -1 \]"]
    assert audit("\n".join(lines)).verdict == "unknown"
