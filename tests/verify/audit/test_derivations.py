"""Arguments over many steps, each decided by one derivation or one whole model."""

import pytest

SMOOTH = r"cite smooth(f, L); assume 0 < \eta \le 1/L; "
GD = SMOOTH + r"let x_{k+1} = x_k - \eta \nabla f(x_k); "
SGD = SMOOTH + r"let x_{k+1} = x_k - \eta g_k; cite unbiased(g_k, \nabla f(x_k), \sigma^2); "
PL, CONVEX = r"cite pl(f, \mu); ", "cite convex(f); cite minimiser(f, x^*); "
MATRICES = "matrices A, B; vectors x, y; "


@pytest.mark.slow
@pytest.mark.parametrize(
    ("comments", "displays", "expected"),
    [
        (GD + PL, [r"f(x_{k+1}) - f^* \le (1 - 3\eta\mu)(f(x_k) - f^*)"], "refuted"),
        (GD, [r"f(x_{k+1}) \le f(x_k) - \eta\|\nabla f(x_k)\|^2"], "refuted"),
        (GD + PL, [r"\eta (1 - L\eta/2) \ge \eta"], "refuted"),
        (
            GD,
            [
                r"f(x_{k+1}) \le f(x_k) - \frac\eta2\|\nabla f(x_k)\|^2",
                r"\sum_{k=0}^{K-1} \|\nabla f(x_k)\|^2 \le \frac{2}{\eta}(f(x_0) - f^*)",
                r"\min_{0 \le k < K} \|\nabla f(x_k)\|^2 \le \frac{2(f(x_0) - f^*)}{\eta K}",
            ],
            "proved proved proved",
        ),
        (
            GD + CONVEX,
            [
                r"f(x_{k+1}) - f^* \le \frac{1}{2\eta}(\|x_k - x^*\|^2 - \|x_{k+1} - x^*\|^2)",
                r"\sum_{k=1}^{K} (f(x_k) - f^*) \le \frac{1}{2\eta}\|x_0 - x^*\|^2",
                r"f\Big(\frac1K\sum_{k=1}^K x_k\Big) - f^* \le \frac{\|x_0 - x^*\|^2}{2\eta K}",
                r"f(x_{k+1}) \le f(x_k)",
            ],
            "proved proved proved proved",
        ),
        (
            GD + CONVEX,
            [
                r"f(x_{k+1}) - f^* \le \frac{1}{2\eta}(\|x_k - x^*\|^2 - \|x_{k+1} - x^*\|^2)",
                r"f(x_{k+1}) \le f(x_k)",
                r"k (f(x_k) - f^*) + \frac{1}{2\eta}\|x_k - x^*\|^2 \le \frac{1}{2\eta}\|x_0 - x^*\|^2",
            ],
            "proved proved proved",
        ),
        (
            SGD,
            [r"\E f(x_{k+1}) \le \E f(x_k) - \frac\eta2 \E\|\nabla f(x_k)\|^2 + \frac{L\eta^2\sigma^2}{2}"],
            "proved",
        ),
        (SGD, [r"\E_k f(x_{k+1}) \le f(x_k) - \frac\eta2 \|\nabla f(x_k)\|^2"], "refuted"),
        (
            SGD + PL,
            [
                r"\E_k[f(x_{k+1})] - f^* \le (1-\eta\mu)(f(x_k) - f^*) + \frac{L\eta^2\sigma^2}{2}",
                r"\E[f(x_K)] - f^* \le (1-\eta\mu)^K (f(x_0) - f^*) + \frac{L\eta\sigma^2}{2\mu}",
            ],
            "proved proved",
        ),
        (
            SGD,
            [
                r"\E_k f(x_{k+1}) \le f(x_k) - \frac\eta2 \|\nabla f(x_k)\|^2 + \frac{L\eta^2\sigma^2}{2}",
                r"\min_{0\le k\le K-1} \E\|\nabla f(x_k)\|^2 \le \frac{2(f(x_0) - f^*)}{\eta K} + L\eta\sigma^2",
            ],
            "proved proved",
        ),
    ],
)
def test_gradient_methods(verdicts, comments, displays, expected):
    assert verdicts(comments, *displays) == expected


@pytest.mark.parametrize(
    ("comments", "displays", "expected"),
    [
        (SGD, [r"\E\langle g_k, x_k\rangle = \E\langle \nabla f(x_k), x_k\rangle"], "proved"),
        (r"random g_k", [r"\E[\E_k[g_k]] = \E[g_k]"], "proved"),
        (r"cite unbiased(g_k, \nabla f(x_k), \sigma^2)", [r"\E[g_k \mid x_k] = \nabla f(x_k)"], "proved"),
        (r"random g_k", [r"\E_k[\E_{k+1}[\|g_{k+1}\|^2]] = \E_k[\|g_{k+1}\|^2]"], "proved"),
        (r"random g_k", [r"\E\|g_k - \E_k g_k\|^2 = \E\|g_k\|^2 - \E\|\E_k[g_k]\|^2"], "proved"),
        (r"random g_k", [r"\E\|g_k - \E_k [g_k]\|^2 \le \E\|g_k - \E[g_k]\|^2"], "proved"),
        (r"random g_k", [r"\|\E_k g_k\|^2 \le \E_k\|g_k\|^2"], "proved"),
        (r"random g_k; vectors g_k", [r"\E_k[g_k] = g_k"], "refuted"),
        (r"random g_k; vectors g_k", [r"\E_{k+1}[g_k] = g_k"], "proved"),
        (
            (
                r"random g_k; vectors x_k; let x_{k+1} = x_k - \eta g_k; assume \E[g_k \mid x_k] = h_k \quad "
                r"\forall k"
            ),
            [r"\E[x_{k+1} \mid x_k] = x_k - \eta h_k"],
            "proved",
        ),
    ],
)
def test_the_tower_rule(verdicts, comments, displays, expected):
    assert verdicts(comments, *displays) == expected


@pytest.mark.parametrize(
    ("comments", "displays", "expected"),
    [
        (
            r"cite convex(f); assume w_k > 0 \quad \forall k; assume K \ge 1",
            [
                (
                    r"f\Big(\frac{\sum_{k=1}^K w_k x_k}{\sum_{k=1}^K w_k}\Big) \le \frac{\sum_{k=1}^K w_k "
                    r"f(x_k)}{\sum_{k=1}^K w_k}"
                )
            ],
            "proved",
        ),
        (
            r"cite convex(f); assume w_k \ge 0 \quad \forall k; assume \sum_{k=1}^K w_k = 1",
            [r"f\Big(\sum_{k=1}^K w_k x_k\Big) \le \sum_{k=1}^K w_k f(x_k)"],
            "proved",
        ),
        (
            r"cite convex(f); let \bar x_K = \frac1K \sum_{k=0}^{K-1} x_k",
            [r"f(\bar x_K) - f^* \le \frac1K\sum_{k=0}^{K-1}(f(x_k) - f^*)"],
            "proved",
        ),
        (
            r"cite convex(f); let \bar x = \frac{1}{T+1} \sum_{t=0}^{T} x_t",
            [r"f(\bar x) \le \frac{1}{T+1}\sum_{t=0}^{T} f(x_t)"],
            "proved",
        ),
        (
            r"cite convex(f); assume 0 \le \lambda \le 1",
            [r"f(\lambda x + (1-\lambda) y) \le \lambda f(x) + (1-\lambda) f(y)"],
            "proved",
        ),
        ("", [r"\Big\|\frac1n\sum_{i=1}^n v_i\Big\|^2 \le \frac1n \sum_{i=1}^n \|v_i\|^2"], "proved"),
        ("", [r"\Big(\sum_{i=1}^n a_i\Big)^2 \le n \sum_{i=1}^n a_i^2"], "proved"),
        ("", [r"\Big\|\sum_{i=1}^n v_i\Big\| \le \sum_{i=1}^n \|v_i\|"], "proved"),
        (
            r"assume \eta_k > 0 \quad \forall k",
            [r"\min_{0\le k\le K} a_k \le \frac{\sum_{k=0}^K \eta_k a_k}{\sum_{k=0}^K \eta_k}"],
            "proved",
        ),
        (
            (
                r"assume \eta_k > 0 \quad\forall k; assume d_k \ge 0 \quad \forall k; assume 2\eta_k a_k \le d_k "
                r"- d_{k+1} + \eta_k^2 G^2 \quad \forall k"
            ),
            [r"\min_{0\le k\le K} a_k \le \frac{d_0 + G^2\sum_{k=0}^K \eta_k^2}{2\sum_{k=0}^K \eta_k}"],
            "proved",
        ),
        ("", [r"\max_{1\le k\le K} a_k \ge \frac1K\sum_{k=1}^K a_k"], "proved"),
        ("", [r"\min_{0\le k\le K+1} a_k \le \min_{0\le k\le K} a_k"], "proved"),
        ("", [r"\min_{0\le k\le K} a_k \le a_K"], "proved"),
        ("", [r"\min_{0\le k\le K} a_k \ge a_K"], "refuted"),
    ],
)
def test_averages_and_extremes(verdicts, comments, displays, expected):
    assert verdicts(comments, *displays) == expected


@pytest.mark.parametrize(
    ("comments", "displays", "expected"),
    [
        (
            (
                r"assume d_k \ge 0 \quad\forall k; assume a_k \le \frac{k}{4} d_k - \frac{k+2}{4} d_{k+1} + "
                r"\frac{c}{k+1} \quad \forall k"
            ),
            [r"\sum_{k=0}^{K-1} (k+1) a_k \le cK"],
            "proved",
        ),
        (r"assume 0 < \rho < 1", [r"\sum_{k=0}^{K-1} \rho^k = \frac{1-\rho^K}{1-\rho}"], "proved"),
        (r"assume 0 < \rho < 1", [r"\sum_{k=0}^{K-1} \rho^{K-1-k} \le \frac{1}{1-\rho}"], "proved"),
        (r"assume 0 < \rho < 1", [r"\sum_{k=1}^{K} (1-\rho)^k \le \frac{1}{\rho}"], "proved"),
        ("", [r"\sum_{k=0}^K 2^k = 2^{K+1} - 1"], "proved"),
        (
            r"assume 0 < \rho < 1; assume a_{k+1} \le \rho a_k + b_k",
            [r"a_K \le \rho^K a_0 + \sum_{k=0}^{K-1} \rho^{K-1-k} b_k"],
            "proved",
        ),
        (
            r"assume 0 < \rho < 1; assume a_k \le \rho^k C \quad\forall k; assume C \ge 0",
            [r"\sum_{k=0}^K a_k \le \frac{C}{1-\rho}"],
            "proved",
        ),
        (
            r"assume 0 < \rho < 1; assume V_{k+1} \le \rho V_k - a_k; assume V_k \ge 0 \quad\forall k",
            [r"\sum_{k=0}^{K-1} \rho^{-(k+1)} a_k \le V_0"],
            "proved",
        ),
        ("", [r"\sum_{k=1}^K k = \frac{K(K+1)}{2}"], "proved"),
        ("", [r"\sum_{k=1}^K \frac{1}{\sqrt k} \le 2\sqrt K"], "proved"),
        (r"assume a_0 \le 1; assume a_{k+1} \le \frac{k+1}{k+2} a_k", [r"a_k \le \frac{1}{k+1}"], "proved"),
        (r"assume x_{k+1} = x_k - \eta g_k; vectors x_k", [r"x_K = x_0 - \eta\sum_{k=0}^{K-1} g_k"], "proved"),
        ("", [r"\sum_{i=1}^n \sum_{j=1}^m a_i b_j = \Big(\sum_{i=1}^n a_i\Big)\Big(\sum_{j=1}^m b_j\Big)"], "proved"),
        (r"assume 0 \le m \le n", [r"\sum_{i=1}^n a_i = \sum_{i=1}^m a_i + \sum_{i=m+1}^n a_i"], "proved"),
        (r"assume a_{k+1} \le a_k \quad\forall k", [r"a_{k+2} \le a_k"], "proved"),
        (r"assume f(x) \ge 0 \quad\forall x", [r"f(y) \ge 0"], "proved"),
        (r"assume f(x) \ge 0 \quad\forall x", [r"f(y) \ge 1"], "refuted"),
        ("", [r"\forall x > 0: \quad x^3 > 0"], "proved"),
        (r"assume b_0 = 1, b_{k+1} = 2b_k", [r"b_{k+1} \ge b_k"], "proved"),
        (r"assume b_0 = 1, b_{k+1} = 2b_k", [r"b_3 = 8"], "proved"),
        (r"assume b_0 = 1, b_{k+1} = 2b_k", [r"b_k \le 10"], "refuted"),
        (r"assume a_{k+1} = 2a_k; assume a_k \le 1 \quad\forall k", [r"a_0 \le 0"], "unknown"),
        (r"assume a_{k+1} \le a_k; assume j \le k", [r"a_k \le a_j"], "proved"),
        (r"assume a_{k+1} \le a_k", [r"K a_K \le \sum_{k=1}^K a_k"], "proved"),
        (
            r"cite smooth(f_i, L)",
            [r"\frac1n\sum_{i=1}^n \|\nabla f_i(x) - \nabla f_i(y)\|^2 \le L^2\|x-y\|^2"],
            "proved",
        ),
        (r"assume 0 < \mu < 1", [r"(1-\mu)^K \le e^{-\mu K}"], "proved"),
    ],
)
def test_sums_and_inductions(verdicts, comments, displays, expected):
    assert verdicts(comments, *displays) == expected


@pytest.mark.parametrize(
    ("comments", "displays", "expected"),
    [
        (r"cite convex(f); assume g \in \partial f(x)", [r"f(x) - f(y) \le \langle g, x - y\rangle"], "proved"),
        (
            r"cite convex(f); assume g \in \partial f(x), h \in \partial f(y)",
            [r"\langle g - h, x - y\rangle \ge 0"],
            "proved",
        ),
        (
            CONVEX
            + (
                r"cite lipschitz(f, G); assume \eta > 0; assume g_k \in \partial f(x_k) \quad\forall k; let "
                r"x_{k+1} = x_k - \eta g_k"
            ),
            [
                r"\|x_{k+1} - x^*\|^2 \le \|x_k - x^*\|^2 - 2\eta(f(x_k) - f^*) + \eta^2 G^2",
                (
                    r"f\Big(\frac1K\sum_{k=0}^{K-1} x_k\Big) - f^* \le \frac{\|x_0 - x^*\|^2}{2\eta K} + \frac{\eta "
                    r"G^2}{2}"
                ),
            ],
            "proved proved",
        ),
        (
            r"cite convex(h); assume \eta > 0; let p = \operatorname{prox}_{\eta h}(v)",
            [r"h(z) \ge h(p) + \frac1\eta\langle v - p, z - p\rangle"],
            "proved",
        ),
        (
            r"cite convex(h); assume \eta > 0",
            [r"\|\operatorname{prox}_{\eta h}(u) - \operatorname{prox}_{\eta h}(v)\|^2 \le \|u - v\|^2"],
            "proved",
        ),
        (
            r"assume \eta > 0",
            [r"\|\operatorname{prox}_{\eta h}(u) - \operatorname{prox}_{\eta h}(v)\|^2 \le \|u - v\|^2"],
            "unknown",
        ),
        (
            r"cite convex(h); assume \eta > 0; let p = \mathrm{prox}_{\eta h}(v)",
            [r"\frac{v - p}{\eta} \in \partial h(p)"],
            "proved",
        ),
        (
            r"cite convex(h); assume \eta > 0; let x_{k+1} = \mathrm{prox}_{\eta h}(x_k)",
            [r"h(x_{k+1}) \le h(x_k) - \frac{1}{\eta}\|x_{k+1} - x_k\|^2"],
            "proved",
        ),
        (r"cite convex(C); assume z \in C", [r"\|\Pi_C(v) - z\|^2 \le \|v - z\|^2"], "proved"),
        (r"cite convex(\mathcal{X})", [r"\|\Pi_{\mathcal X}(u) - \Pi_{\mathcal X}(v)\| \le \|u - v\|"], "proved"),
        (
            r"cite convex(C); assume x^* \in C; let x_{k+1} = \Pi_C(x_k - \eta g_k)",
            [r"\|x_{k+1} - x^*\|^2 \le \|x_k - \eta g_k - x^*\|^2"],
            "proved",
        ),
        (r"let y = \arg\min_x \{ h(x) + \|x - v\|^2 \}", [r"h(y) + \|y - v\|^2 \le h(v)"], "proved"),
        (
            (
                r"cite convex(h); assume \eta > 0; let y = \arg\min_x \Big\{ h(x) + \langle g, x\rangle + "
                r"\frac{1}{2\eta}\|x - v\|^2 \Big\}"
            ),
            [
                (
                    r"h(y) + \langle g, y - z\rangle + \frac{1}{2\eta}\|y - v\|^2 + \frac{1}{2\eta}\|y - z\|^2 \le "
                    r"h(z) + \frac{1}{2\eta}\|z - v\|^2"
                )
            ],
            "proved",
        ),
        (r"assume s \in \arg\min_{u \in C} \langle g, u\rangle, z \in C", [r"\langle g, s - z\rangle \le 0"], "proved"),
    ],
)
def test_subgradients_proxes_and_projections(verdicts, comments, displays, expected):
    assert verdicts(comments, *displays) == expected


@pytest.mark.parametrize(
    ("comments", "displays", "expected"),
    [
        (MATRICES, [r"AB = BA"], "refuted"),
        (MATRICES, [r"(AB)^\top = A^\top B^\top"], "refuted"),
        (MATRICES, [r"\langle Ax, y\rangle = \langle x, A^T y\rangle"], "proved"),
        (MATRICES, [r"A^\top A \succeq 0"], "proved"),
        (MATRICES + r"assume A = A^\top", [r"A \succeq 0"], "refuted"),
        (MATRICES, [r"\|Ax\| \le \|A\|\|x\|"], "proved"),
        (MATRICES, [r"\|AB\| \le \|A\|\|B\|"], "proved"),
        (MATRICES, [r"\|A + B\| \le \|A\| + \|B\|"], "proved"),
        (MATRICES, [r"\|ABx\| \le \|A\|\|B\|\|x\|"], "proved"),
        (MATRICES, [r"\|AB\| = \|A\|\|B\|"], "refuted"),
        (MATRICES, [r"x^\top A y \le \|A\| \|x\| \|y\|"], "proved"),
        (MATRICES + r"assume A = A^\top, 0 \preceq A \preceq L I", [r"\|Ax\|^2 \le L x^\top A x"], "proved"),
        (MATRICES + r"assume 0 \preceq A \preceq L I", [r"\|Ax\|^2 \le L x^\top A x"], "unknown"),
        (
            MATRICES + r"assume A = A^\top, \mu I \preceq A \preceq L I, 0 < \mu \le L, 0 < \eta \le 1/L",
            [r"\|(I - \eta A)x\|^2 \le (1-\eta\mu)^2\|x\|^2"],
            "proved",
        ),
        (
            MATRICES + r"assume A = A^\top, \mu I \preceq A \preceq L I, 0 < \mu \le L, 0 < \eta \le 1/L",
            [r"\|I - \eta A\| \le 1-\eta\mu"],
            "proved",
        ),
        (MATRICES + r"assume A \succ 0", [r"A^{-1} A x = x"], "proved"),
        (MATRICES, [r"A^{-1} A x = x"], "unknown"),
        (MATRICES, [r"(A^{-1})^\top = (A^\top)^{-1}"], "unknown"),
        (MATRICES + r"assume A \succeq 0", [r"\|A^{-1} x\| \ge 0"], "unknown"),
        (MATRICES + r"assume A \succ 0", [r"\|(AB)^{-1}\| \ge 0"], "unknown"),
        (MATRICES + r"assume A \succ 0", [r"\|(cA)^{-1}\| \ge 0"], "unknown"),
        (MATRICES + r"assume A \prec 0", [r"\|A^{-1}\| \ge 0"], "proved"),
        (MATRICES + r"assume A \succ 0", [r"(A^{-1})^\top = (A^\top)^{-1}"], "proved"),
        (MATRICES + r"assume A \succ 0", [r"(A^{-1})^{-1} = A"], "proved"),
        (MATRICES + r"assume A \succ 0, c > 0", [r"(cA)^{-1} = \frac1c A^{-1}"], "proved"),
        (MATRICES + r"assume AB = I, BA = I", [r"A^{-1} = B"], "proved"),
        (MATRICES + r"assume A \succeq \mu I, \mu > 0", [r"\|A^{-1} x\| \le \frac1\mu \|x\|"], "proved"),
        (MATRICES + r"assume A \succeq \mu I, \mu > 0", [r"\|A^{-1}\| \le \frac1\mu"], "proved"),
        (MATRICES + r"assume A \succ 0, B \succ 0", [r"(AB)^{-1} = B^{-1}A^{-1}"], "proved"),
        (MATRICES + r"assume A \succ 0, B \succ 0", [r"A^{-1} - B^{-1} = A^{-1}(B - A)B^{-1}"], "proved"),
        (MATRICES + r"assume A \preceq B", [r"A + I \preceq B + 2I"], "proved"),
        (MATRICES + r"matrices C; assume A \preceq B", [r"C^\top A C \preceq C^\top B C"], "proved"),
        (MATRICES + r"assume 0 \preceq A \preceq B, A = A^\top, B = B^\top", [r"A^2 \preceq B^2"], "refuted"),
        (MATRICES + r"assume AB = BA", [r"(A+B)^2 = A^2 + 2AB + B^2"], "proved"),
        (MATRICES, [r"(A+B)^2 = A^2 + 2AB + B^2"], "refuted"),
        (MATRICES + r"assume A^\top A = I", [r"\|Ax\| = \|x\|"], "proved"),
        (MATRICES + r"assume Ax = y", [r"A^\top A x = A^\top y"], "proved"),
        (MATRICES + r"assume Ax = y, A \succ 0", [r"x = A^{-1} y"], "proved"),
        (MATRICES + r"assume Ax = \lambda x", [r"A^2 x = \lambda^2 x"], "proved"),
        (
            MATRICES + r"assume A = A^\top, \mu I \preceq A \preceq L I, 0 < \mu \le L, 0 < \eta \le 1/L",
            [r"\|I - \eta A\| \le 1 - \eta\mu"],
            "proved",
        ),
        (
            r"matrices A; vectors x_k, b, x^*; assume A x^* = b; let x_{k+1} = x_k - \eta (A x_k - b)",
            [r"x_{k+1} - x^* = (I - \eta A)(x_k - x^*)"],
            "proved",
        ),
        (
            r"matrices A; vectors x_k; assume \|A\| \le \rho; let x_{k+1} = A x_k",
            [r"\|x_K\| \le \rho^K \|x_0\|"],
            "proved",
        ),
        (r"vectors x; assume M > 0", [r"\|Mx\|^2 = M^2\|x\|^2"], "proved"),
        ("", [r"AB = BA"], "unknown"),
        (r"scalars A, B", [r"AB = BA"], "proved"),
    ],
)
def test_matrices(verdicts, comments, displays, expected):
    assert verdicts(comments, *displays) == expected
