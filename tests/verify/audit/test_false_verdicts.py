"""Holds inputs whose likeliest misreading would prove a false link, or refute a true one."""

import pytest

import ratecert

UNBIASED = r"cite unbiased(g_k, \nabla f(x_k), \sigma^2); "
SGD = UNBIASED + r"let x_{k+1} = x_k - \eta g_k; "
EPOCHS = r"let x_0^{s+1} = x_q^s; let x_{t+1}^s = x_t^s - \eta g_t^s"
ROUNDS = r"random g_{s,t}; assume \E_t[g_{s,t}] = 0; let x_{s,t+1} = x_{s,t} - g_{s,t}; let x_{s+1,0} = x_{s,m}"
FALSE_AS_READ = [
    ("let V = a", [r"V \overset{\text{Def.}}{=} a + 1 > a"]),
    ("cite convex(f); cite convex(h)", [r"(f-h)(\frac{x+y}{2}) \le \frac{(f-h)(x) + (f-h)(y)}{2}"]),
    ("", [r"(f+h)(0) = 0"]),
    ("", [r"(f+h)(x+y) = (f+h)(x-z) + (f+h)(y+z)"]),
    ("cite smooth(f, L)", [r"\|(\nabla f)(2x)\| = 2\|(\nabla f)(x)\|"]),
    ("cite smooth(f, L)", [r"\nabla(f+h)(2x) = 2\nabla(f+h)(x)"]),
    ("cite convex(f)", [r"T(f)(2x) = 2 T(f)(x)"]),
    ("cite convex(C)", [r"\|(I-\Pi_C)(2x)\| = 2\|(I-\Pi_C)(x)\|"]),
    ("functions T", [r"\|(I-T)x - (I-T)y\| = \|(I-T)(x-y)\|"]),
    ("functions T", [r"T^2(x) \ge 0"]),
    (r"assume 0 < \rho < 1", [r"\rho^j \le 1 \quad \text{for } j = -n, \dots, n"]),
    (r"assume 0 < \rho < 1", [r"\rho^j \le 1 \quad \text{where } j = k - K"]),
    (r"assume a_{k+1} \le a_k", [r"a_{k+j} \le a_k \quad \text{for } -k \le j \le k"]),
    ("assume K > 0", [r"K \in \mathbb N"]),
    (ROUNDS, [r"\E\langle g_{s,0}, x_{s+1,0}\rangle = 0"]),
    (ROUNDS + r"; assume m \in \mathbb N", [r"\E\langle g_{s,0}, x_{s,m}\rangle = 0"]),
    (SGD + r"assume \E_k\|y_k - x_{k+1}\|^2 \le \epsilon", [r"\E\langle g_k - \nabla f(x_k), y_k\rangle = 0"]),
    (
        UNBIASED + r"let x_{k+1} = x_k - \eta_k g_k; assume f(x_{k+1}) \le f(x_k - \alpha g_k) \quad \forall \alpha",
        [r"\E_k[\eta_k g_k] = \eta_k \nabla f(x_k)"],
    ),
    (EPOCHS, [r"x_0^{s+1} = x_0^s - \eta\sum_{t=0}^{q} g_t^s"]),
    (r"assume x_{s,q} = x_{s+1,0}; let x_{s,t+1} = x_{s,t} - g_{s,t}", [r"g_{s,q} = 0"]),
    (r"assume a_q \le a_0", [r"\sum_{t=0}^{q} a_t \le (q+1) a_0"]),
    (r"let y_{s+1} = x_t^s", [r"m f(y_{s+1}) = \sum_{t=0}^{m-1} f(x_t^s)"]),
    (r"let x_0 = y_{s-1}; let y_s = x_m", [r"f(y_s) \le f(y_{s-1})"]),
    (r"assume y_0 = x_k, x_{k+1} = y_T", [r"x_{k+2} = x_{k+1}"]),
    (r"let y_{t+1} = y_t - \nabla_y g(x_k, y_t)", [r"y_{t+1} = y_t - \nabla_y g(x_{k+1}, y_t)"]),
    (r"let x_{t+1} = x_t - \nabla f_k(x_t)", [r"N x_{t+1} = N x_t - \sum_{k=1}^N \nabla f_k(x_t)"]),
    (SGD + r"let \tilde x = x_m", [r"\E\langle \tilde x, g_k - \nabla f(x_k)\rangle = 0"]),
    (SGD + r"let u = \bar x - x^*; let v = 2u", [r"\E\langle v, g_k - \nabla f(x_k)\rangle = 0"]),
    (r"cite unbiased(g, h, \sigma^2); let v = g + \xi", [r"\E\|v - \E[v]\|^2 \le \sigma^2"]),
    (r"assume L > 0, 0 < \eta \le 2/L", [r"a - \eta \sigma^2 (1 - \eta L) \le a"]),
    ("", [r"G(1 - \eta)^2 \ge 0"]),
    ("", [r"\frac{R^2 [K - 2]}{K} \ge 0"]),
    (r"assume e^{t+1} \le q e^t", [r"q \ge 1"]),
    (r"assume a_m \le 1, a_{t+1} \le a_t; assume m \in \mathbb N", [r"a_0 \le 1"]),
    (
        r"random g; assume \E[g] = 0; let \phi(z) = \langle g, z\rangle + \|z-x\|^2; cite minimiser(\phi, y)",
        [r"\E[\langle y, g\rangle] = 0"],
    ),
    (r"random i_k; cite minimiser(f_{i_k}, y_k)", [r"\E_k[y_k] = y_k"]),
    (r"random g; let \phi(z) = \langle g, z\rangle + \|z\|^2; cite strongly-convex(\phi, 2)", [r"\E[\phi^*] = \phi^*"]),
    (
        r"random g_k; assume \E_k[g_k] = 0; let x_{k+1} = x_k - \eta_k g_k; assume \|x_{k+1} - x_k\| = 1",
        [r"\E_k[x_{k+1}] = x_k"],
    ),
    (r"assume L_{\max} = \max_{1 \le i \le n} L_i; assume L_j = L_{\max}, n \ge 2", [r"L_1 = L_2"]),
    (r"assume a_t = \min\{a_1, a_2\}", [r"a_1 = a_2"]),
    (r"assume a_j = \max_{1 \le i \le n} a_i; assume b_j \ge 1", [r"b_1 \ge 1"]),
    ("", [r"a^2 \le a \quad \text{also for } a = 1"]),
    ("", [r"(a+b)^2 \le a^2 + b^2 \quad \text{for we have } 2ab \le 0"]),
    (r"assume a_j = \min_{0 \le k \le K} a_k; assume a_j \le \epsilon", [r"a_K \le \epsilon"]),
    (r"assume a_j > \epsilon, \forall j < k; assume a_k \le \epsilon", [r"a_0 \le \epsilon"]),
    (r"random X; assume \E X = \mu", [r"\E\{X - \mu\}^2 \le 0"]),
    (r"assume \eta^0 = \eta, \eta > 0; assume \eta^{k+1} \le \eta^k", [r"\eta^k \ge \eta"]),
    (UNBIASED + r"cite unbiased(q_k, g_k, \omega)", [r"\E_k[q_k] = g_k"]),
    (SGD + r"cite unbiased(h_k, \nabla f(x_{k+1}), \sigma^2)", [r"\E_k[h_k] = \nabla f(x_{k+1})"]),
    (UNBIASED + r"random q_k; assume \E[q_k] = g_k", [r"\E\|g_k - \E q_k\|^2 = 0"]),
    (r"cite unbiased(\nabla f_i(x), \nabla f(x), \sigma^2)", [r"\E [L_i \nabla f_i(x)] = L_i \nabla f(x)"]),
    (r"assume 0 < \eta < 1", [r"(2) \quad -\eta \ge 0"]),
    (r"assume K a_k \le \sum_{j=1}^K a_j", [r"K a_1 \le \sum_{j=1}^K a_j"]),
    (r"cite convex(C)", [r"\Pi_C(x - \eta g) = \Pi_C x - \eta \Pi_C g"]),
    ("", [r"\|J_{\gamma A} x - J_{\gamma A} y\| = \|J_{\gamma A}(x-y)\|"]),
    ("", [r"\|(AB - BA) x\| = 0"]),
    ("", [r"\langle (A - B) x, y\rangle = \langle x, (A-B) y\rangle"]),
    ("", [r"x^\top (A-B)^2 x \ge 0"]),
    (r"assume k' \le k; assume a_{k'} = 0", [r"a_k = 0"]),
    (SGD + r"assume \E_k[h(x_k, y_{k+1})] \ge h(x_k, y_k)", [r"h(x_k, y_{k+1}) \ge h(x_k, y_k)"]),
    (SGD, [r"\E_k \langle g_k - \nabla f(x_k), \nabla f(x_k; B_k)\rangle = 0"]),
    (SGD, [r"\E \langle g_k - \nabla f(x_k), \bar x\rangle = 0"]),
    (r"cite unbiased(g, \nabla f(x), \sigma^2)", [r"\E\langle g - \nabla f(x), x^+ - x\rangle = 0"]),
    (r"vectors x, y; let f^* = \min_{x \in C} f(x)", [r"f(y) \ge f^*"]),
    (r"vectors x, y; let f^* = \max_x f(x)", [r"f(y) \ge f^*"]),
    (r"assume a > 0", [r"a^2 \le a \quad \text{if } a \le 2 \text{ and therefore } a \le 1"]),
    ("", [r"a^2 \ge 0 \quad \text{where } a \le 2 \text{ and hence } a \le 1", r"a \le 1"]),
    ("", [r"a^2 \le a \quad \text{for all } a > 0, \text{ and in particular for } a = 1"]),
    ("", [r"a^2 \le a \quad \text{if } a > 0, \text{ in particular if } a = 1"]),
    (r"assume a > 0", [r"a^2 \le a \quad \text{if } a \le 2, \text{ i.e., if } a \le 1"]),
    ("", [r"a^2 \le a \quad \text{where } 0 \le a \le 1 \text{ by Lemma 2}"]),
    (
        r"cite convex(h); assume x_1 = x_0; let x_{k+1} = \arg\min_x \{h(x) + \frac12\|x-x_k\|^2\}",
        [r"h(x_0) \le h(y)"],
    ),
    (r"assume x_1 = x_0; assume x_{k+1} - x_k = -\nabla f(x_k)", [r"\nabla f(x_0) = 0"]),
    (r"assume x_{-1} = x_0; let x_t = x_{t-1} - \nabla f(x_{t-1})", [r"\nabla f(x_0) = 0"]),
    (r"assume m_1 = g_1; let m_k = (m_{k-1} + g_k)/2", [r"m_0 = g_1"]),
    (r"assume v_0 = \nabla f(x_0); let v_k = g_k", [r"g_0 = \nabla f(x_0)"]),
    ("", [r"a &= a+0 & b &= b+0 \\ &= a & &= a"]),
    (r"let x^{k+1} = x^k - \alpha^k\nabla f(x^k); assume 0<\alpha^k\le\alpha", [r"\alpha^{k+1} = \alpha\alpha^k"]),
    (r"matrices A; cite convex(f); assume Ax^* = b, f^* = f(x^*)", [r"f(x_k) - f^* \ge 0"]),
    (
        r"cite smooth(f,L); cite convex(h); assume x^* = \arg\min_x \{f(x)+h(x)\}; assume f^* = f(x^*)",
        [r"\nabla f(x^*) = 0"],
    ),
    (r"cite minimiser(F_T, x^*); assume F_t(y) \ge 0", [r"F_1(x^*) \le F_1(y)"]),
    (
        r"cite convex(f); let g_k \in \partial f(x_k); let g_k \in \partial f(y_k)",
        [r"f(x_k) - f(y_k) = \langle g_k, x_k - y_k\rangle"],
    ),
    (r"let x_{k+1} = x_k - g_k; let x_{k+1} - x_k = - 2g_k", [r"\|x_{k+1}-x_k\| \le \|g_k\|"]),
    (r"cite convex(h); assume -g \in \partial h(x_k)", [r"h(x_k) - h(x_{k-1}) = -\langle g, x_k - x_{k-1}\rangle"]),
    (r"vectors g; assume \eta g = x_k - x_{k+1}", [r"x_{k+2} - x_{k+1} = x_{k+1} - x_k"]),
    (r"let f(x_k) - f^* = \Delta", [r"f(x_{k+1}) = f(x_k)"]),
    (r"assume x_0 = x_1; let x_{k+1} = x_k - \nabla f(x_k)", [r"\nabla f(x_0) = 0"]),
    (r"assume 0<\gamma_k\le 1/2; let \gamma_k = \frac{2}{k+2}", [r"\gamma_k \le 1/3"]),
    (r"assume a_0 = 1", [r"a_n \le 1 \quad \text{with } n = 0", r"a_n \le 1"]),
    (r"assume a_{k+1} \le a_k \quad \text{for } k = 0,\dots,K-1", [r"a_{K+1} \le a_0"]),
    ("", [r"\max_{0 \le x \le 1} x(1-x) \le 0"]),
    ("", [r"\min_{0 < \eta \le 1} \eta \ge 1"]),
    (r"assume f(m) \le 1 \quad \forall m \in \mathbb N", [r"f(3/2) \le 1"]),
    (r"assume f(k) \le 1 \quad \forall k = 0, 1, \dots, 5", [r"f(1/2) \le 1"]),
    (r"assume f(m) \le 1 \quad \forall m \in [5]", [r"f(3/2) \le 1"]),
    (r"assume f(i) \le 1 \text{ for all } i = 1, \dots, n; assume n \ge 2", [r"f(3/2) \le 1"]),
    (
        r"assume L > 0, \eta > 0",
        [r"\eta(1 - L\eta/2) \ge \eta/2 \quad \text{since } 1 - L\eta/2 \ge 1/2 \text{ for } \eta \le 1/L"],
    ),
    ("", [r"1 - x \ge 0 \quad \text{since } x^2 \le x \text{ for all } x \in [0,1]"]),
    (r"assume a \ge 0", [r"a^2 \le a \quad \text{by Lemma 2 with } a \le 1", r"a \le 1"]),
    (r"assume L > 0; let L = 1; cite smooth(f, L); let L = 1/2", [r"\|\nabla f(x) - \nabla f(y)\| \le L \|x-y\|"]),
    (r"assume g(1) \ge 0; let g(x) = x; let g(y) = y + 1", [r"x < y \quad \text{if } x \le y"]),
    (r"assume x_{k+1} = x_k - g_k; let x_{k+1} = x_k - 2g_k", [r"\|x_{k+1}-x_k\|^2 \le 0"]),
    (r"assume c > 0; let c = 1; let d = c; let c = 2", [r"d = 2"]),
    (r"assume a_k \le 1; forget a", [r"a_k \le 1"]),
    (r"assume \|x_k\| \le 1; forget x", [r"\|x_k\| \le 1"]),
    (r"assume f(x) \le 1; forget f", [r"f(x) \le 1"]),
    (r"let c = 2; forget c", [r"c = 2"]),
    (r"assume a_1 = 1, a_{k+1} \le a_k", [r"a_k \le 1 \quad \forall k \ge 0"]),
    (r"assume a_1 = 1, a_{k+1} \le a_k", [r"a_{k} \le 1 \quad \text{for } k = 0,\dots,K"]),
    ("", [r"(k+1) a_{k+1}^2 \ge a_{k+1}^2 \quad \text{for } k \ge -1"]),
    (r"given k \ge -1", [r"k a_{k+1}^2 \ge 0"]),
    (r"let e^k = f(x^k) - f^*", [r"e^{k+1} \ge e^k"]),
    ("", [r"(a+b)^2 \overset{\text{def}}{=} a^2 + b^2 \ge 0", r"ab = 0"]),
    (r"assume a_{k-1} \le 1/k", [r"a_{k} \le 1/(k+1)"]),
    (r"assume f(x_i) = \min_{0 \le k \le K} f(x_k)", [r"f(x_0) = f(x_1)"]),
    (r"let F = f + g", [r"F(x+y) = F(x) + F(y)"]),
    (r"assume h \ge 0", [r"h(2x) = 2h(x)"]),
    ("", [r"f^*(y) = f^* y"]),
    (r"let \eta = 1", [r"\eta \le 1 \quad \text{for } \eta \in (0, 2)"]),
    (
        r"assume c > 0",
        [r"2uv \le u^2/c + cv^2 \quad \text{by Young's inequality with } c = 1", r"4uv \le 2u^2 + 2cv^2"],
    ),
    (r"let x^+ = x_k - g_k; assume \|x^+\| \le 1", [r"\|x_5 - g_5\| \le 1"]),
    ("", [r"\mathbf{a} = a"]),
    (r"assume \|x_i - x_j\| \le D \quad \forall\, 0 \le i, j \le K", [r"\|x_{K+1} - x_0\| \le D"]),
    (r"assume a \ge 0, b \le 1", [r"0 \le a, b \le 1"]),
    (
        r"assume z \in C; let s = \arg\min_{u \in C} \langle \nabla f(x_k), u\rangle",
        [r"\langle \nabla f(x_{k+1}), s - z\rangle \le 0"],
    ),
    (
        r"cite convex(h); assume \eta > 0; let x^+ = \arg\min_x \{h(x) + \frac{1}{2\eta}\|x-x_k\|^2\}",
        [r"h(x^+) \le h(x_{k+1})"],
    ),
    (r"cite convex(f); assume g \in \partial f(x_k)", [r"f(x_k) - f(x_{k-1}) = \langle g, x_k - x_{k-1}\rangle"]),
    (r"let x_{k+1} = x_k - \eta g \quad \text{where } g = \nabla f(x_k)", [r"x_{k+2} - x_{k+1} = x_{k+1} - x_k"]),
    (r"let x_{k+1} = x_k - \eta g; assume g = \nabla f(x_k)", [r"x_{k+2} - x_{k+1} = x_{k+1} - x_k"]),
    (r"assume \nabla f(x_k) = g", [r"\nabla f(x_{k-1}) = g"]),
    (r"cite convex(f); let x_t = (1-t)x + ty; assume 0 < t \le 1", [r"f(x_t) \le f(y)"]),
    (r"scalars t; let x_t = x - t\nabla f(x); assume t > 0", [r"\|x_t - x\| \ge \|\nabla f(x)\|"]),
    (r"let G_t(x) = (x - p)/t; assume t > 0", [r"\|G_t(x)\| \le \|x-p\|"]),
    (r"assume 0<\alpha\le 1; assume a_t \le 1 \quad \forall t", [r"\sum_{t=(1-\alpha)T+1}^T a_t \le \alpha^2 T"]),
    (r"assume h > 0; let x_{t+h} = x_t - h\nabla f(x_t)", [r"\|x_{t+h}-x_t\| \ge \|\nabla f(x_t)\|"]),
    (r"assume \nu > 0, L_{\nu+1} > 0", [r"\nu \ge 1"]),
    (r"assume \mu > 0, L > 0, a_{k+L/\mu} > 0", [r"\mu \ge 1"]),
    (r"assume a_{t+1} \le a_t; assume 0 < t \le 1", [r"t^2 = t"]),
    (r"assume k \ge 1; cite lem: a_{k+1} \le a_k; forget k", [r"a_1 \le a_0"]),
    (
        r"cite smooth(f,L); cite convex(C); assume x^* \in \arg\min_{x \in C} f(x); assume f^* = f(x^*)",
        [r"\|\nabla f(x)\|^2 \le 2L(f(x) - f^*)"],
    ),
    (r"assume a_k \le \frac{1}{k+1}", [r"\max_{0\le j\le k+1} a_j \le 1"]),
    (r"assume a_k \le \frac{1}{k+1}", [r"a_{2k} \le 1"]),
    (r"assume a_0 = 1", [r"a_k \le 1 \quad \text{with } k = 0", r"a_k \le 1"]),
    (r"assume K \ge 2", [r"\sum_{k=K}^{1} a_k = 0"]),
    (r"assume a_{i1} = 0 \quad\forall i", [r"a_{i2} = 0"]),
    (r"assume x[k+1] = x[k] - 1", [r"x[5] \le 0"]),
    ("", [r"\overline{x^2} - \overline{x}^2 = 0"]),
    ("", [r"y \Delta x = x \Delta y"]),
    (r"cite smooth(\hat f, L)", [r"\|\widehat{\nabla f}(x) - \widehat{\nabla f}(y)\| \le L\|x-y\|"]),
    ("", [r"\mathbb V[X + Y] = \mathbb V[X] + \mathbb V[Y]"]),
    ("", [r"\mathrm{sign}[a + b] = \mathrm{sign}[a] + \mathrm{sign}[b]"]),
    ("", [r"\intertext{If $a \le 1$,} a &\le 2 \intertext{and in general} a &\le 3"]),
    ("let x_{t+1}=T(x_t)", [r"\langle T(x_T)-T(y),x_T-y\rangle\ge0"]),
    (r"assume \sum_{t=1}^T a_t\le1", ["T(x+y)=T(x)+T(y)"]),
    (r"assume \sum_{k=1}^K a_k\le1", ["K(x) + K(y) = K(x+y)"]),
    ("", [r"a^2 \le a \quad \text{with } 0 \le a\le1 \text{ by Lemma 2}"]),
    ("", [r"a^2 \le a \quad \text{where } 0 \le a\le1 \text{ (Lemma 2)}"]),
    ("", [r"a^2 \le a \quad \text{where } a \le 1 \text{ and } a \ge 0 \text{ by (3)}"]),
    ("", [r"a^2 \le a \quad \text{where } a \in [0,1] \text{ by (3)}"]),
    ("", [r"a^2 \le a \quad \text{where } a \in [0,1] \text{ \eqref{eq:a}}"]),
    ("cite smooth(f, L)", ["L(x^k) + L(y^k) = L(x^k + y^k)"]),
    (r"let \nabla\psi(y)=\nabla\psi(x)-\eta g", [r"\nabla\psi(u)=\nabla\psi(v)"]),
    ("let f(y)=f(x)-1", ["f(u)=f(v)"]),
    (r"let \nabla f(x)=0", [r"\nabla f(y)=0"]),
    (
        r"assume L > 0, \eta > 0",
        [r"\eta(1 - L\eta/2) \ge \eta/2 \quad \text{for } \eta \le 1/L \text{ and also for } \eta \le 2/L"],
    ),
    (r"assume \eta > 0", [r"\eta(1 - L\eta/2) \ge \eta/2 \quad \text{where } L\eta \le 1 \text{ holds}"]),
    ("", [r"a b \ge 0 \quad \text{if } a \ge 0 \text{ and if } b \ge 0"]),
    ("", [r"a b \ge 0 \quad \text{for } a \ge 0 \text{ as well as for } b \ge 0"]),
    ("", [r"a b \ge 0 \quad \text{for } a \ge 0, \text{ but also for } b \ge 0"]),
    ("", [r"a b \ge 0 \quad \text{for } a \ge 0 \text{ as well if } b \ge 0"]),
    (r"assume a_{h} = a_{h+1} + r_h \quad \text{for } h = 1,\dots,H; let a_{H+1} = 0", ["a_1 = 0"]),
    ("let x_m = y", ["x_{m-1} = y"]),
    (r"let \gamma_{S} = 1", [r"\sum_{s=1}^S \gamma_s = S"]),
    ("", [r"\mathsf{L} = L"]),
    (
        "",
        [r"(a+b)^2 &= a^2 + 2ab + b^2 \intertext{and since $2ab \le 0$,} &\le 2a^2 + 2b^2"],
    ),
    ("", [r"a^2 &\ge 0 \intertext{and hence $a^3 \ge 0$ and} a^4 &\ge 0"]),
    (r"let a_{\tau} = 0", [r"a_{\tau+1} = 0"]),
    ("", [r"a^2 \le a \quad \text{where we have } a \in [0,1]"]),
    (r"assume \|x_{t+p} - x_{t}\| \le 1", [r"\|x_{t+1} - x_{t}\| \le 1"]),
    ("let a_{k+q} = a_k/2", ["a_{k+1} = a_k/2"]),
    (r"assume a_j \ge \frac1n\sum_{i=1}^n a_i; assume n \ge 2", [r"a_1 \ge \frac1n\sum_{i=1}^n a_i"]),
    (r"cite smooth(f,L); cite convex(f); let f^* = \min_{0\le k\le K} f(x_k)", [r"f(y) \ge f^*"]),
    (
        r"cite smooth(f,L); cite convex(f); assume f(x_k) - f^* \le \epsilon; matrices A; assume Ax^* = b",
        [r"f(x_k) \ge f^*"],
    ),
    (r"cite convex(f); assume f^* = \max_x f(x)", [r"f(z) \ge f^*"]),
    (r"cite smooth(f,L); assume f(x) \le f^* \quad \forall x", ["f(x) = f(y)"]),
    (r"cite smooth(f,L); cite convex(f); let f^* = \min_{x \ge 0} f(x)", [r"f(x_k) - f^* \ge 0"]),
    (r"cite smooth(f,L); let f^* = \min_{x} \{f(x) + \|x\|^2\}", [r"f(y) \ge f^*"]),
    (r"cite convex(f); cite convex(h); let f^* + h^* = \min_x \{f(x) + h(x)\}", [r"f(y) \ge f^*"]),
    (r"assume f(k) \le 1/k \quad \forall k \ge 1", [r"f(3/2) \le 2/3"]),
    (r"assume V(k) \ge 0 \quad \text{for all } k", [r"V(-1) \ge 0"]),
    (
        r"cite convex(f); cite minimiser(f,x^*); assume \nabla f(x) \in \partial f(x) \quad \forall x",
        [r"\nabla f(x^*) = 0"],
    ),
    (r"assume T > 0, \rho \in (0,1), T \in \mathbb R", [r"\rho^T \le \rho"]),
    (r"assume K \in \mathbb R_{++}, \rho \in (0,1)", [r"\rho^K \le \rho"]),
    ("", [r"a \le 1 \quad \text{if } a \le 0 \quad \text{and} \quad a \le 2 \quad \text{if } a \le 3"]),
    ("", [r"a^2 \le a \quad \text{if } a = 0, \quad a^2 \le 0 \quad \text{if } a \ge 0"]),
    ("", [r"a^2 \le a \quad \text{for } a = 0, \quad a^2 \le 0 \quad \text{for } a \ge 0"]),
    ("", [r"a^2 \le a \quad \text{if } a = 0, \quad a^2 \le 0 \quad \text{for } a \ge 0"]),
    ("", [r"a^2 \le a \quad \text{if } a = 0, \quad a^2 \le 0 \quad \forall a"]),
    (
        r"assume L > 0, 0 < \eta \le 2/L",
        [r"\eta - L\eta^2/2 \ge \eta/2 \quad \text{given that } \eta \le 1/L \text{ by Lemma 2}"],
    ),
    ("", [r"ab \ge 0 \quad \text{for } a \ge 0; \text{ for } b \ge 0"]),
    ("", [r"a^2 \le a \quad \text{if } a = 0; \text{ if } a \ge 0"]),
    (
        r"assume K \ge 1",
        [r"\min_{1\le k\le K}\{a_k\} \cdot \min_{1\le k\le K}\{b_k\} \le a_1 \min_{1\le k\le K}\{b_k\}"],
    ),
    ("", [r"\operatorname{sign} a + \operatorname{sign} b = \operatorname{sign} \, (a + b)"]),
    (r"assume 0 < \mu < L", [r"\max_{1\le k\le K} \{\eta_k\} (\mu - L) \ge \eta_1 (\mu - L)"]),
    ("", [r"a \le 1 \quad \text{hence, if } a \le 0, \text{ we get } a \le 2"]),
    ("", [r"a \le 1, \quad \text{and taking } a = 0 \text{ yields } a \le 1/2"]),
    (r"assume L > 0; let \eta = 1/L; assume \eta \le 1/2; let \eta = 2/L", [r"\eta \le 1"]),
    (r"let \kappa = L/\mu; assume \mu > 0; assume \kappa \ge 4; forget \kappa", [r"L \ge 4\mu"]),
    (r"let \Delta_k = f(x_k) - f^*; assume \Delta_k \le 1; forget \Delta", [r"f(x_k) - f^* \le 1"]),
    (r"assume p = x - \eta\nabla f(x); cite descent: f(p) \le f(x) \quad \forall x", [r"f(p) \le f(z)"]),
    (r"cite descent: f(x^+) \le f(x) \quad \forall x; let x^+ = x - \eta\nabla f(x)", [r"f(x^+) \le f(z)"]),
    ("", [r"a \le 1 \quad \text{and if } a \le 0, \quad a \le 2"]),
    (r"let x_{k+1} = x_k - \eta \nabla f_i(x_k)", [r"\eta\nabla f_1(x_k) = \eta\nabla f_2(x_k)"]),
    (r"assume v_k = \nabla f_i(x_k); assume n \ge 2", [r"v_k = \frac1n\sum_{i=1}^n \nabla f_i(x_k)"]),
    (r"cite smooth(f_i,L); let x_{k+1} = x_k - \frac1L \nabla f_i(x_k)", [r"f_i(x_{k+2}) \le f_i(x_k)"]),
]
FALSE_BY_CHANCE_OR_ORDER = [
    ("", [r"\E_i[L_i \|\nabla f_i(x)\|^2] = L_i \E_i\|\nabla f_i(x)\|^2"]),
    (r"assume \E[\nabla f_i(x)] = 0", [r"\E[\gamma_i \nabla f_i(x)] = 0"]),
    (r"assume \E_k[\nabla f_i(x_k)] = \nabla f(x_k)", [r"\E_k[\gamma_i \nabla f_i(x_k)] = \gamma_i \nabla f(x_k)"]),
    (r"assume \E_j[\nabla_j f(x)] = 0", [r"\E_j[\nabla_j f(x)/L_j] = 0 \quad \text{if } L_j > 0"]),
    (r"assume \E_S[\nabla f_S(x)] = 0", [r"\E_S[L_S \nabla f_S(x)] = 0"]),
    (
        SGD + r"assume \|\nabla f(x_j)\| = \min_{0\le k\le K} \|\nabla f(x_k)\|",
        [r"\E\langle g_j - \nabla f(x_j), x_j\rangle = 0"],
    ),
    (
        SGD + r"assume f(x_j) \le f(x_k) \quad \text{for } k = 0, \dots, K",
        [r"\E\langle g_j - \nabla f(x_j), x_j\rangle = 0"],
    ),
    (SGD + r"assume \E_k[\|x_{k+1}\|^2 + \sigma_{k+1}^2] \le \|x_k\|^2", [r"\sigma_{k+1}^2 \le \|x_k\|^2"]),
    (
        UNBIASED + r"let x_{k+1/2} = x_k - \eta g_k; cite unbiased(g_{k+1/2}, \nabla f(x_{k+1/2}), \sigma^2)",
        [r"\E\langle g_k - \nabla f(x_k), \nabla f(x_{k+1/2})\rangle = 0"],
    ),
    (r"random \xi_k^i", [r"\E_{\xi_k^1}\langle \xi_k^1,\xi_k^2\rangle = \E_{\xi_k^2}\langle\xi_k^1,\xi_k^2\rangle"]),
    (r"random X; scalars X, Y", [r"\E_X[XY] = \E[XY]"]),
    (r"random \xi_k", [r"\E_{\xi_k}[G(\xi_k,\zeta_k)] = \E_k[G(\xi_k,\zeta_k)]"]),
    (r"random S_k", [r"\E_k[\sum_{i\in S_k} \nabla f_i(x_k)] = \sum_{i \in S_k} \E_k[\nabla f_i(x_k)]"]),
    (UNBIASED + r"assume \|y_k - g_k\| \le \epsilon", [r"\E_k\langle g_k - \nabla f(x_k), y_k\rangle = 0"]),
    (SGD + r"assume \|\gamma_k g_k\| \le 1", [r"\E_k[\gamma_k g_k] = \gamma_k\nabla f(x_k)"]),
    (
        UNBIASED + r"assume f(x_k - \gamma_k g_k) \le f(x_k) - c\gamma_k\|g_k\|^2",
        [r"\E_k[\gamma_k g_k] = \gamma_k\nabla f(x_k)"],
    ),
    (SGD + r"cite lemma: \E\|x_R - x_0\|^2 \le c", [r"\|x_R - x_0\|^2 \le c"]),
    (SGD + r"cite lemma: \E\|\bar x - x_0\|^2 \le c", [r"\|\bar x - x_0\|^2 \le c"]),
    (r"random \xi; assume \E[\nabla f_\xi(x^*)] = 0", [r"\E[\|\nabla f_\xi(x^*)\|^2] = 0"]),
    (r"assume \E[\nabla f_S(x^*)] = 0", [r"\E[\|\nabla f_S(x^*)\|^2] = 0"]),
    (r"random g_{k,i}; assume \E_k[g_{k,i}] = \nabla f_i(x_k)", [r"g_{2,1} = \nabla f_1(x_2)"]),
    (r"random X_i; scalars X_i; assume \E[X_i] = m_i", [r"\E[(X_1 - m_1)(X_2 - m_2)] = 0"]),
    (r"random X_k; scalars X_k; assume \E[X_k] = m_k", [r"\E[(X_1 - m_1)(X_2 - m_2)] = 0"]),
    (UNBIASED + r"assume \E[Q(g_k)] = g_k", [r"g_k = \nabla f(x_k)"]),
    (UNBIASED + r"assume m_k - m_{k-1} = \beta(g_k - m_{k-1})", [r"\E_k[m_k] = m_k"]),
    (UNBIASED + r"assume y_k + \eta g_k = x_k", [r"\E_k[y_k] = y_k"]),
    (
        UNBIASED + r"assume \frac{1}{1+\|x_k\|} \le \eta_k \le \frac{1}{1+\|g_k\|}",
        [r"\E_k[\eta_k g_k] = \eta_k \nabla f(x_k)"],
    ),
    (UNBIASED + r"assume \eta_k\|g_k\| \le 1", [r"\E_k[\eta_k g_k] = \eta_k \nabla f(x_k)"]),
    (r"random r_k; scalars r_k; assume G_k = \sum_{i=k}^{K} r_i", [r"\E_{k+1}[G_k] = G_k"]),
    (r"random r_k; scalars r_k; assume G_k = r_k + \gamma G_{k+1}", [r"\E_{k+1}[G_k] = G_k"]),
    (r"random x", [r"\E[\E_{x \sim q}[f(x)]] = \E[\E_{x \sim p}[f(x)]]"]),
    (
        r"matrices A; vectors x_t; assume x_{t+1} = (I - \eta A) x_t; assume T \ge 2",
        [r"\|(I-\eta A)^T x_0\| \le \|I - \eta A\|\|x_0\|"],
    ),
    ("", [r"\|A+B\|_{op}^2 + \|A-B\|_{op}^2 = 2\|A\|_{op}^2+2\|B\|_{op}^2"]),
    ("", [r"(\mathbf{A}+\mathbf{B})^2 = \mathbf{A}^2+2\mathbf{A}\mathbf{B}+\mathbf{B}^2"]),
    (
        (
            r"assume \E_k[\nabla f_{i_k}(x_k)] = \nabla f(x_k); cite smooth(f,L); assume 0<\eta\le 1/L; let "
            r"x_{k+1} = x_k - \eta\nabla f_{i_k}(x_k)"
        ),
        [r"\E_k[f(x_{k+1})] \le f(x_k) - \frac{\eta}{2}\|\nabla f(x_k)\|^2"],
    ),
    (r"assume \E[\nabla f_i(x_k)] = \nabla f(x_k)", [r"\E[\|\nabla f_i(x_k)\|^2] = \|\nabla f(x_k)\|^2"]),
    (r"assume \E_k[g(x_k)] = \nabla f(x_k)", [r"\E_k[\|g(x_k)\|^2] = \|\nabla f(x_k)\|^2"]),
    (r"assume \E_k[\|g(x_k)-\nabla f(x_k)\|^2] \le \sigma^2", [r"\|g(x_k)-\nabla f(x_k)\|^2 \le \sigma^2"]),
    (r"cite smooth(f_i,L); assume \E[\nabla f_i(x^*)] = 0", [r"\E[\|\nabla f_i(x^*)\|^2] = 0"]),
    (r"assume \E_k[\|z_k\|^2] \le \sigma^2; let x_{k+1} = x_k - \eta(\nabla f(x_k)+z_k)", [r"\|z_k\|^2 \le \sigma^2"]),
    (r"random g_k; assume \E_k[\|y_k\|^2] \le \sigma^2", [r"\|y_k\|^2 \le \sigma^2"]),
    (r"matrices A; assume Ax = 0, x \ne 0", [r"A = 0"]),
    (r"assume Ax = Bx, x \ne 0", [r"A = B"]),
    (r"vectors x", [r"\Pi_{\hat C}(x) = \Pi_C(x)"]),
    (r"cite convex(C); assume y \in \mathcal{C}", [r"\|\Pi_C(x)-y\| \le \|x-y\|"]),
    (r"random g_k; assume \|g_k\|^2\eta_k = 1", [r"\E_k[\|g_k\|^2] = \|g_k\|^2"]),
    (r"random g_k; assume 0<\eta_k \le 1/(1+\|g_k\|^2)", [r"\E_k[\eta_k g_k] = \eta_k \E_k[g_k]"]),
    (r"random g_k; cite convex(h); assume g_k - y_k \in \partial h(y_k)", [r"\E_k[\|y_k\|^2] = \|y_k\|^2"]),
    (r"random \xi_k", [r"\E_{\xi_k}[\xi_{k+1}] = \E_k[\xi_{k+1}]"]),
    (r"random X; scalars X, Y", [r"\E[XY] = \E[X]\E[Y]"]),
    (r"random X; scalars X, Y", [r"\mathrm{Var}(X+Y) = \mathrm{Var}(X)"]),
    (r"random g; vectors g, h", [r"\E\langle g, h\rangle = \langle\E g, \E h\rangle"]),
    ("", [r"\mathbf{L}\mathbf{W} = \mathbf{W}\mathbf{L}"]),
    ("", [r"NM = MN"]),
    ("", [r"KL = LK"]),
    ("", [r"\langle Tx,y\rangle = \langle x,Ty\rangle"]),
    (
        r"random g_k; let x_{k+1} = x_k-g_k; assume \E[\|g_k\|^2] \le 1",
        [r"\E[\|x_{k+1}-x_k\|^2\|x_k\|^2] \le \|x_k\|^2"],
    ),
    (r"random \xi; let F(x) = \E[\|x-\xi\|^2]", [r"F(\xi) = 0"]),
    (UNBIASED + r"let \nabla\psi(y_k)=\nabla\psi(x_k)-\eta g_k", [r"\E_k[y_k]=y_k"]),
    (UNBIASED + r"let \nabla\psi(x^+)=\nabla\psi(x_k)-\eta g_k", [r"\E_k[x^+]=x^+"]),
    (
        UNBIASED + r"assume \langle x^+ - x_k + \eta g_k, u - x^+\rangle \ge 0",
        [r"\E_k\langle g_k-\nabla f(x_k),x^+\rangle=0"],
    ),
    (UNBIASED + r"assume \|x^+-(x_k-\eta g_k)\|\le\epsilon", [r"\E_k\langle g_k-\nabla f(x_k),x^+\rangle=0"]),
    (SGD + r"assume f(y_k)\le f(x_{k+1})", [r"\E_k f(y_k)=f(y_k)"]),
    (SGD + r"assume f(\hat x)\le f(x_k) \quad \forall k = 0,\dots,K", [r"\E f(\hat x)=f(\hat x)"]),
    (UNBIASED + r"let f_k(x) = \|x-g_k\|^2; cite minimiser(f_k,y_k)", [r"\E_k[y_k]=y_k"]),
    (SGD + "assume x_{k+1} = y_k", [r"\E_k[y_k] = y_k"]),
    (UNBIASED + r"assume \|y-(x_k-\eta g_k)\|\le\epsilon", [r"\E_k\langle g_k-\nabla f(x_k),y\rangle=0"]),
    (UNBIASED + r"let \nabla\psi(y)=\nabla\psi(x_k)-\eta g_k", [r"\E_k[y]=y"]),
    (
        r"cite unbiased(g_k, \nabla f(x_k), \sigma^2); assume g_k = \nabla f_k(x_k)",
        [r"\E_k\langle g_k - \nabla f(x_k), \nabla f_k(x^*)\rangle = 0"],
    ),
]
TRUE_AS_MEANT = [
    ("let d_k = x_k - c, d_{k+1} = x_{k+1} - c", [r"d_{k+1} - d_k = x_{k+1} - x_k"]),
    ("let V_k = a_k + b_k", [r"V_K - V_0 = a_K + b_K - a_0 - b_0 \quad\text{where } V_K = a_K + b_K"]),
    ("let x_{k+1} = x_k - g_k; let x_{k+2} = x_{k+1} - g_{k+1}", [r"x_{k+2} = x_k - g_k - g_{k+1}"]),
    ("let x_{k+1} = x_k - g_k", [r"s_k = -g_k \quad\text{where } x_{k+1} - x_k = s_k"]),
    ("let x_{k+1} = x_k - g_k", [r"g_k = 0 \quad\text{assuming } x_{k+1} = x_k"]),
    (r"let f(x) = \frac1n\sum_{i=1}^n f_i(x); assume L > 0", [r"L \le nL"]),
    ("", [r"V \overset{\makebox[0pt]{\mbox{\normalfont\tiny\sffamily def}}}{=} a^2 \ge 0"]),
    (r"assume b_k \in \mathbb N, b_k > 0", [r"\sigma^2/b_k \le \sigma^2"]),
    (r"assume b_0 \in \mathbb N, b_0 > 0, b_{k+1} = 2b_k", [r"b_k \ge 1"]),
    ("", [r"V \stackrel{\mathclap{\normalfont\mbox{def}}}{=} a^2 + 1 \ge 1"]),
    ("", [r"V \overset{\text{Def.}}{=} a^2 + 1 \ge 1"]),
    (r"assume L_{xy} \le 1", [r"L_{x,y} \le 1"]),
    (r"assume a_{t+1} \le a_t \text{ for } t = 0, \dots, m-1", [r"a_m \le a_0"]),
    (r"assume a_{t+1} \le a_t; assume m \ge 1", [r"a_m \le a_0"]),
    (r"assume a_{k+1} \le a_k; let M = 10", [r"a_M \le a_5"]),
    (r"let \tau = 0", [r"x_\tau = x_0"]),
    (r"assume p = q", [r"a_p = a_q"]),
    (r"assume a_{s,t+1} \le a_{s,t}", [r"a_{s,m} \le a_{s,0}", r"a_{S,T} \le a_{S,0}"]),
    (r"assume a^s_{t+1} \le a^s_t; let a^{s+1}_0 = a^s_H", [r"a^{s+1}_0 \le a^s_0"]),
    (r"assume w_{ij} \ge 0 \quad \forall i, j", [r"w_{il} \ge 0"]),
    (r"assume 0 < mu \le L", [r"\mu \le L"]),
    ("cite convex(f)", [r"f(y) \ge f(x) + Df(x)[y-x]"]),
    (r"let V(t) = x(t)^2", [r"\dot V(t) = 2 x(t) \dot x(t)"]),
    ("vectors x; let T(x) = x/2", [r"T^k(x) = x/2^k"]),
    ("", [r"a^2 + c^2 =: T_1 + T_2", r"T_1 \ge 0"]),
    ("", [r"(a+b)^2 &= a^2 + (2ab + b^2) \\ &\triangleq U + V", r"U = a^2"]),
    ("", [r"P(A) \le 1"]),
    ("", [r"d(x, y) \le d(x, z) + d(z, y)"]),
    (r"assume D_h(x, y_{k+1}) \le D_h(x, y_k) - a_k", [r"a_k \le D_h(x, y_k)"]),
    (r"assume a > 0", [r"\Gamma(a+1) = a \Gamma(a)"]),
    (r"let \eta = 1/K; let a_{k+1} = a_k + \eta; assume a_0 = 0", [r"a_K = 1"]),
    (r"let \eta = 1/\sqrt{T}", [r"\sqrt T + 1 \le 2\sqrt T"]),
    (UNBIASED, [r"\E_k[\eta_k (g_k - \nabla f(x_k))] = 0"]),
    (r"assume a_{t+1} \le a_t \quad \text{for } t = 1,\dots,T", [r"a_{t+1} \le a_t"]),
    (r"assume L_i \le L \quad \text{for } i = 1,\dots,n", [r"L_1 \le L"]),
    (r"cite lem: \langle x_k - y_k, u - y_k\rangle \le 0", [r"\langle x_k - y_k, x^* - y_k\rangle \le 0"]),
    (r"assume \|x - y\| \le D", [r"\|x_k - x^*\| \le D"]),
    (r"assume a_k \le C \quad \text{for } k=1,\dots,K", [r"a_K \le C"]),
    (r"cite smooth(f,L); let g_k = \nabla f(x_k)", [r"\|g^k - g^{k+1}\| \le L\|x^k-x^{k+1}\|"]),
    (UNBIASED, [r"\E\|g_k - \nabla f(x_k)\| \le \sigma"]),
    (r"assume L>0", [r"\eta - \frac{L\eta^2}{2} = \frac1{2L} \quad \text{using } \eta = 1/L"]),
    ("", [r"(a+b)^2 &= \underbrace{a^2+b^2}_{=:S} + 2ab \\ &= S + 2ab"]),
    ("", [r"(a+b)^2 &= \underbrace{a^2+b^2}_{T_1} + 2ab \\ &= T_1 + 2ab"]),
    (r"cite smooth(f,L); let x_{k+1} = x_k - \nabla f(x_k)/L", [r"f(x_{k+1}) \le f(x_k) - \|\nabla f_k\|^2/(2L)"]),
    (r"assume 0<\beta<1; let \hat m_t = m_t/(1-\beta^t)", [r"1-\beta^t \ge 1-\beta"]),
    (r"matrices A", [r"\|A^*\| = \|A\|"]),
    (r"cite smooth(f,L); cite convex(f)", [r"D_f(x,y) \ge 0"]),
    (r"assume \|g_t\| \le G", [r"g_{t,i}^2 \le G^2"]),
    (r"assume \|x_k\| \le D", [r"|x_k^{(i)}| \le D"]),
    (r"assume x_1 = y_1; let \gamma_k = \frac{2}{k+1}", [r"1-\gamma_k \ge 0"]),
    (r"matrices A; assume \|Ax\| \le L\|x\|", [r"\|Ay\| \le L\|y\|"]),
    ("", [r"(a+1)^2 &= (a+1)(a+1) & (b+1)^2 &= (b+1)(b+1) \\ &= a^2+2a+1 & &= b^2+2b+1"]),
    (r"random \xi_k^i", [r"\E_{\xi_k^1}[\xi_k^2] = \xi_k^2"]),
    (r"assume v_0 = 0; let v_t = v_{t-1}/2 + \|g_t\|^2", [r"v_t \ge \|g_t\|^2"]),
    (r"assume d = -\nabla f(x_k)", [r"\sum_{k=0}^{K-1} \langle d, \nabla f(x_k)\rangle \le 0"]),
    (r"assume \eta_t = 1/\sqrt t", [r"\eta_t \le \eta_{t-1}"]),
    (r"assume \theta_k = 1/k; assume \beta_k = 1 - \theta_k", [r"\beta_k \ge 0"]),
    (r"assume R_T = \sum_{t=1}^T r_t", [r"R_{T+1} = R_T + r_{T+1}"]),
    (r"assume f(x_t) - f(u) \le a_t", [r"\sum_{t=1}^T f(x_t) - f(u) \le \sum_{t=1}^T a_t"]),
    ("", [r"\max_{0 \le x \le 1} x(1-x) \ge 1/4"]),
    ("", [r"n^2 \ge n \quad \forall n \in \mathbb N"]),
    ("", [r"k^2 \ge k \quad \text{for } k = 0, 1, 2, \dots"]),
    (r"assume n \in \mathbb N, n > 0", [r"1/n \le 1"]),
    ("", [r"\frac{1}{k+1} \le 1"]),
    ("", [r"\sum_{k=0}^K a_k \ge 0 \quad \text{if } a_k \ge 0 \text{ for all } k"]),
    ("", [r"\sum_{k=0}^K a_k \ge 0 \quad \text{if } a_k \ge 0 \text{ for } k = 0,\dots,K"]),
    ("", [r"f(0) \ge 0 \quad \text{if } f(x) \ge 0 \quad \forall x"]),
    ("", [r"0 < \eta \le 1 \implies \eta^2 \le \eta"]),
    ("", [r"a \le b \le c \implies a \le c"]),
    ("", [r"|a| \le 1 \iff a \le 1 \text{ and } a \ge -1"]),
    ("", [r"a \ge 1 \to a^2 \ge 1"]),
    (r"assume g(1) \ge 0; let g(x) = x", [r"g(2) = 2"]),
    (r"cite convex(f); let f(x) = x^2", [r"f(y) \ge 0"]),
    ("", [r"g(2) = 4 \quad \text{where } g(x) = x^2"]),
    ("", [r"\nabla (f+g)(x) = \nabla f(x) + \nabla g(x)"]),
    (r"assume a_{ij} \ge 0 \quad \forall i, j", [r"a_{12} \ge 0"]),
    (r"assume a_{i,j} \ge 0 \quad \forall i, j", [r"a_{ij} \ge 0"]),
    (r"let V_k = a_k + b_k", [r"V_{s} = a_s + b_s"]),
    (r"let \eta_s = 1/s", [r"\eta_2 = 1/2"]),
    (r"let g_\eta(x) = \eta x", [r"g_2(x) = 2x"]),
    ("", [r"c &> 0 \\ \Rightarrow c^2 &> 0 \\ \Rightarrow c^3 &> 0"]),
    ("", [r"c &\ge 0 \\ \text{where } c &= a^2"]),
    ("", [r"a^3 &\ge a^2 \\ &\ge a \quad \text{with } a \ge 1"]),
    ("", [r"a^2 &\ge 1 \\ a^3 &\ge 1 \quad \text{if } a \ge 1"]),
    ("", [r"(a+b)^2 \le 2a^2+2b^2 \quad \text{by Young's inequality using } \epsilon = 1"]),
    ("", [r"a^2 \ge 0 \quad \text{by summing from } k = 0"]),
    (r"assume \eta > 0", [r"\frac{1}{1+\eta} \ge 1 - \eta \quad \text{since } \frac{1}{1+t} \ge 1 - t"]),
    (r"given a_k \ge 0", [r"\sum_{k=0}^K a_k \ge 0"]),
    ("", [r"\sum_{k=0}^K a_k \ge 0 \quad \text{where } a_k \ge 0"]),
    (r"cite lemma: f(x) \ge 0", [r"f(y) \ge 0"]),
    ("", [r"\|x\|^2 = \sum_{i=1}^d x_i^2"]),
    ("", [r"\|\nabla_i f(x)\| \le \|\nabla f(x)\|"]),
    ("", [r"\mathbb P(A) \le 1"]),
    ("", [r"\operatorname{abs}(a) \ge 0"]),
    ("", [r"2\frac12 = 2.5"]),
    ("", [r"2^10 > 1000"]),
    ("", [r"a^+ \ge a"]),
    ("", [r"sqrt(4) = 2"]),
    ("", [r"\eta(a+b) = \eta(a) + \eta(b)"]),
    ("", [r"a_{k+1} \le a_k/2 \Rightarrow a_k \le 2^{-k} a_0"]),
    (r"let V_m = a_m + b_m", [r"V_{0} = a_0 + b_0"]),
    (r"let h = f + g", [r"h(y) = f(y) + g(y)"]),
    ("", [r"\|e_i\| = 1"]),
    ("", [r"\eta_{\min} \le \eta_{\max}"]),
    (r"assume a_{k+1} = a_k - c, b_k = \sqrt{a_k}", [r"c \le 0"]),
    (r"assume \eta_k = \sqrt{1-ck} \quad\forall k", [r"c \le 0"]),
    (r"random g_k; assume \E[g_k] = h, \E[\|g_k-h\|^2] \le \sigma^2; assume g_{k+1}-h = 2(g_k-h)", [r"g_0 = h"]),
    (r"cite smooth(f,L_k)", [r"\|\nabla f(x)-\nabla f(y)\| \le L_{k+1}\|x-y\|"]),
    (r"cite minimiser(f,x_k)", [r"f(x_k) = f(x_{k+1})"]),
    (r"cite convex(f); cite minimiser(f,x^*); cite minimiser(f,y^*)", [r"f(x^*) = f(y^*)"]),
    (r"cite smooth(f,L); cite smooth(f,M)", [r"\|\nabla f(x)-\nabla f(y)\| \le L\|x-y\|"]),
    (r"cite convex(f); cite minimiser(f,x^*); assume f(x) = f^*", [r"\nabla f(x) = 0"]),
    (r"cite convex(f); assume f(y) = f(x)+\langle\nabla f(x),y-x\rangle", [r"\nabla f(y) = \nabla f(x)"]),
    ("", [r"(I-\eta H)^2 = I - 2\eta H + \eta^2H^2"]),
    ("", [r"\|(I-\eta H)x\|^2 = \|x-\eta Hx\|^2"]),
    (r"assume x \in \mathbb{R}^{d\times 1}, y \in \mathbb{R}^{d \times 1}", [r"x^\top y = y^\top x"]),
    (r"random \xi_k", [r"\E_{\xi_k}[\xi_{k+1}] = \xi_{k+1}"]),
    (r"random X, Y", [r"\E[\langle X,Y\rangle] = \langle \E[X],\E[Y]\rangle \quad\text{by independence}"]),
    (
        r"cite unbiased(g_k,\nabla f(x_k),\sigma^2)",
        [r"\E_k[\langle g_k,x_k-u_k\rangle] = \langle\nabla f(x_k),x_k-u_k\rangle"],
    ),
    (r"matrices A; vectors x", [r"x^\top Ax \le \lambda_{\max}\|x\|^2"]),
    (r"cite smooth(f, L)", [r"f(x) \ge f_{\inf}"]),
    (r"matrices A; assume A = A^\top", [r"A_{ij} = A_{ji}"]),
    (r"vectors x", [r"x_1^2 \le \|x\|^2"]),
    (r"assume f(x) = \frac12\|x\|^2", [r"\nabla f(x) = x"]),
    (r"assume \|g_t\| \le G \quad \forall t \ge 1", [r"\|g_t\|^2 \le G^2"]),
    (r"assume \eta_t = 1/\sqrt{t}", [r"\eta_t > 0"]),
    (r"let L = \max_{1\le i\le n} L_i", [r"L_i \le L"]),
    ("", [r"\|v_i\|^2 \le \sum_{i=1}^n \|v_i\|^2"]),
    ("", [r"\frac{1}{k^2} \le \frac1k \quad \text{since } k \ge 1"]),
    ("", [r"\frac{1}{k+1} \ge \frac{1}{2k} \quad \text{since } k+1 \le 2k"]),
    (r"assume a_{k+1} \le a_k \quad \text{for } k = K-1,\dots,0", [r"a_K \le a_0"]),
    (r"assume \|g_k\| \le G \quad \forall k", [r"\|g_{k+1/2}\| \le G"]),
    (r"let x_{k+1} = x_k - g \quad \text{where } g = \nabla f(x_k)", [r"x_{k+2} = x_{k+1} - \nabla f(x_{k+1})"]),
    (r"random g_k; assume \|g_k\|^2 \le \sigma_k^2", [r"\E\|g_k\|^2 \le \sigma_k^2"]),
    (r"random X_i; scalars X_i; assume X_i \le b_i", [r"\E[X_i] \le b_i"]),
    (r"random g_{k,i}; vectors g_{k,i}", [r"\E_{k+1}[g_{k,i}] = g_{k,i}"]),
    (r"random g_k; assume e_k = \E\|g_k\|^2", [r"\E[e_k] = e_k"]),
    (r"random X_k; scalars X_k; assume \E[X_{k+1}\mid\mathcal F_k] = X_k", [r"\E[X_k\mid\mathcal F_k] = X_k"]),
    (r"matrices A; vectors x; assume x_{t+1} = (I - \eta A) x_t", [r"x_T = (I-\eta A)^T x_0"]),
    (r"matrices A; vectors x; assume x_{t+1} = A x_t", [r"x_T = A^T x_0"]),
    (r"matrices A", [r"A A^\dagger A = A"]),
    (r"vectors x, y", [r"x'y \le \|x\|\|y\|"]),
    (r"matrices A, B", [r"(AB)' = B'A'"]),
    ("", [r"E(X+Y) = E(X) + E(Y)"]),
    (r"random X; scalars X", [r"\E[X - \E X]^2 = \mathrm{Var}(X)"]),
    ("", [r"\frac{d}{dt} t^2 = 2t"]),
    ("", [r"dist(x, C) \ge 0"]),
    (r"assume a > 0", [r"ln a \le a - 1"]),
    (r"assume \|g_t\| \le G; let x_{t+1} = x_t - \eta g_{t-\tau}", [r"\|x_{t+1}-x_t\|^2 \le \eta^2 G^2"]),
    (r"assume a_k \le 1", [r"a_{K-k} \le 1"]),
    (r"assume a_k \le 1", [r"\sum_{i=0}^{m} a_{k-i} \le m+1"]),
    (r"assume a_k \le 1", [r"a_{K/2} \le 1"]),
    (
        r"assume g_t = \nabla f(x_t); cite lipschitz(f, G); let x_{t+1} = x_t - \eta g_{t-\tau}",
        [r"\|x_{t+1}-x_t\|^2 \le \eta^2 G^2"],
    ),
    (r"assume a_k \le 1", [r"a_{k-\tau_k} \le 1"]),
    (r"assume a_k \le 1", [r"a_{K/m} \le 1"]),
    (
        r"assume x \in \mathbb{R}^d; cite smooth(f,L); let x_{k+1} = x_k - \frac{1}{dL}\nabla f(x_k)",
        [r"f(x_{k+1}) \le f(x_k)"],
    ),
    (r"assume x \in \mathbb{R}^d", [r"d^2 \ge d"]),
    ("cite smooth(f,L); cite convex(h); let F(x) = f(x) + h(x)", [r"F(x_k) - F^* \ge 0"]),
    (r"assume x \in \mathbb{R}^n", [r"\|x\|^2 \le n\|x\|^2"]),
    (r"assume a_{k+1} \le a_k", [r"a_T \le a_t"]),
    (r"let \eta_t = \eta(1 - t/T); assume \eta > 0", [r"\eta_t \ge 0"]),
    (r"assume x \in \mathbb{R}^1, y \in \mathbb{R}^1", [r"\langle x,y\rangle^2 = \|x\|^2\|y\|^2"]),
    (r"assume A \in \mathbb{R}^{m \times n}", [r"\|Ax\|^2 \le m \|A\|^2\|x\|^2"]),
    (r"assume x \in \mathbb{R}^d, y \in \mathbb{R}^d", [r"\langle x,y\rangle^2 \ge (2-d)\|x\|^2\|y\|^2"]),
    ("", [r"d\|x\|^2 \ge \|x\|^2 \quad \forall x \in \mathbb{R}^d"]),
    (r"random g_k; let x_{k+1} = x_k - \eta g_k", [r"\E\|x_k\|^2 \le \|x_k\|^2"]),
    (r"assume \sum_{i=1}^n p_i = 1; assume p_i \ge 0 \quad \text{for } i=1,\dots,n", [r"p_j \le 1"]),
    ("assume L>0", [r"\mathsf{L} > 0"]),
    (r"let \eta_n = \eta", [r"\eta_{n+1} = \eta"]),
    (r"let \eta_\tau = \eta", [r"\eta_{\tau+1} = \eta"]),
    (r"assume a_{\tau} \ge 0", [r"\sum_{\tau=0}^T a_\tau \ge 0"]),
    (r"let \gamma_t = \frac{2}{t+2}", [r"\gamma_t \le 1"]),
    (r"let \eta_t = 1/t", [r"\eta_t \le 1 \quad \forall t"]),
    (
        r"cite smooth(f,L); cite convex(f); let x_{k+1} = x_k - \frac1L\nabla f(x_k)",
        [r"\|x_{k+1} - x^*\| \le \|x_k - x^*\|"],
    ),
    (r"assume a_{k+1} \le a_k", [r"a_{N} \le a_{k}"]),
    (r"let \gamma_s = \frac{2}{s+2}", [r"\gamma_s \le 1"]),
    (r"cite strongly-convex(f,\mu)", [r"f(x) - f(x_{\mathrm{opt}}) \ge 0"]),
    (r"cite strongly-convex(f,\mu); cite smooth(f,L)", [r"1 - 1/\kappa \ge 0"]),
    ("cite smooth(f,L); cite convex(f); cite minimiser(f,x^*)", [r"f(\bar x_K) \le \frac1K\sum_{k=1}^K f(x_k)"]),
    ("matrices A", [r"\nabla_x f(Ax) = A^\top \nabla f(Ax)"]),
    ("cite smooth(f,L)", [r"\|\operatorname{grad} f(x) - \operatorname{grad} f(y)\| \le L\|x-y\|"]),
    ("", [r"\sum_{k=0}^{K-1} C(a_k - a_{k+1}) = C(a_0 - a_K)"]),
    ("assume c < 0", [r"\max_{1\le k\le K} \{a_k\} \cdot c \le a_1 c"]),
    ("cite smooth(f,L)", [r"|f'(x) - f'(y)| \le L|x-y|"]),
    (r"assume a_{k+1} \le a_k", [r"a_{kn} \le a_0"]),
    (r"assume \|x_k\| \le D \quad \forall k", [r"\|x_{sm}\| \le D"]),
    ("assume a_{k+1} = a_k + 1, a_0 = 0", [r"a_{k \bmod n} \le k"]),
]
TRUE_AS_READ = [
    ("let V = a", [r"V \overset{\text{def.}}{=} a < a + 1"]),
    (r"assume L(x, y) \ge 0, 0 < \mu \le L", [r"(1 - \mu/L)\|x\|^2 \le \|x\|^2"]),
    ("", [r"(f_k - f^*)(1-\eta) = f_k - f^* - \eta(f_k - f^*)"]),
    (ROUNDS, [r"\E_t\langle g_{s,t}, x_{s,t}\rangle = 0"]),
    (EPOCHS, [r"x_0^{s+1} = x_0^s - \eta\sum_{t=0}^{q-1} g_t^s"]),
    (r"let y_{t+1} = y_t - \nabla_y g(x_k, y_t)", [r"y_T = y_0 - \sum_{t=0}^{T-1} \nabla_y g(x_k, y_t)"]),
    (r"let x_{r,0}^i = x_r", [r"\sum_{i=1}^n x_{r,0}^i = n x_r"]),
    (r"assume a_{t+1} \le a_t; assume m \in \mathbb N", [r"a_m \le a_0"]),
    (r"assume a_{s,t+1} \le a_{s,t}; assume H \in \mathbb N", [r"a_{s,H} \le a_{s,0}"]),
    (r"scalars G; assume K \ge 1", [r"G^2(K-1) \ge 0"]),
    ("functions G", [r"G^2(K-1) \ge 0"]),
    (r"let y = \arg\min_x h(x)", [r"h(y) \le h(z)"]),
    (r"cite smooth(f,L); let f^* = \min_x f(x)", [r"\|\nabla f(x)\|^2 \le 2L(f(x)-f^*)"]),
    (r"assume y \in C; let f^* = \min_{x \in C} f(x)", [r"f(y) \ge f^*"]),
    ("", [r"a^2 \le 4 \quad \text{if } a \ge 0 \text{ and also } a \le 2"]),
    ("", [r"K \min_{k < K} a_k \le \sum_{k=0}^{K-1} a_k"]),
    (r"matrices A; assume A \succ 0", [r"A^{-\top} A^\top x = x"]),
    ("", [r"\IEEEeqnarraymulticol{3}{l}{(a + 1)^2} \\ &=& a^2 + 2a + 1"]),
    (r"assume a_{k+1} \le a_k \quad (k \ge 1)", [r"a_3 \le a_1"]),
    (r"assume \rho \ge 0; assume a_{k+1} \le \rho a_k \quad \text{for } k = 0,\dots,K-1", [r"a_K \le \rho^K a_0"]),
    ("", [r"\sum_{k=1}^K k a_k^2 \le K\sum_{k=1}^K a_k^2 \quad \text{since } k \le K"]),
    (r"assume \eta = 1/\sqrt T", [r"\sum_{t=1}^T \eta^2 = 1"]),
    (r"assume \mu > 0; assume \eta_t = \frac1{\mu t} \quad \forall t", [r"\eta_{t+1} \le \eta_t"]),
    ("random X", [r"\E[aX+b] = a\E[X]+b"]),
    (r"assume 0 < \beta_1, \beta_2 < 1", [r"(1-\beta_1)\beta_2 > 0"]),
    (r"assume 0 \le a, b, c \le 1", [r"ab \le 1 + c"]),
    (r"assume 0 < \mu, \mu \le L", [r"L > 0"]),
    (r"assume a \le b, c \le d", [r"a + c \le b + d"]),
    (r"assume a_i \ge 0 \quad \text{for } i = 1,\dots,n", [r"a_i a_j \ge 0 \quad \text{for all } 1 \le i, j \le n"]),
    (r"assume a_k \ge 0 \quad \text{for } k = K,\dots,1", [r"\sum_{k=1}^K a_k \ge 0"]),
    (r"assume A \in \mathbb{S}^{d}", [r"x^\top A y = y^\top A x"]),
    (r"assume A \in \mathbb{S}_+^{d}", [r"x^\top A x \ge 0"]),
    (r"random X; scalars X", [r"\mathbb{V}[X] \ge 0"]),
    (r"let x_t = x + ty; vectors x, y", [r"\|x_t - x\|^2 = t^2\|y\|^2"]),
    (r"assume \eta_k = \eta", [r"\sum_{k=0}^{K-1} \eta_k = K\eta"]),
    (
        r"random g_{k,i}; assume \E_k[g_{k,i}] = \nabla f_i(x_k)",
        [r"\E_k\langle g_{k,i}, x_k\rangle = \langle \nabla f_i(x_k), x_k\rangle"],
    ),
    ("", [r"1/m \le 1 \quad \forall m \in \mathbb N, m > 0"]),
    ("", [r"\sum_{k=0}^K a_k \ge 0 \quad \text{if } a_k \ge 0 \text{ for all } k"]),
    ("", [r"f(0) \ge 0 \quad \text{if } f(x) \ge 0 \quad \forall x"]),
    ("", [r"0 < \eta \le 1 \implies \eta^2 \le \eta"]),
    ("", [r"|a| \le 1 \iff a \le 1 \text{ and } a \ge -1"]),
    ("", [r"a \ge 1, b \ge 1 \Rightarrow ab \ge 1"]),
    ("", [r"a \ge 1 \text{ and } b \ge 1 \Rightarrow ab \ge 1"]),
    (r"assume g(1) \ge 0; let g(x) = x", [r"g(2) = 2"]),
    (r"assume \sum_{k=1}^K a_k\le1", ["K(a+b) = Ka + Kb"]),
    (r"assume a_k \le 1", [r"k(k+1) a_k \le k(k+1)"]),
    (
        UNBIASED + r"let \nabla\psi(x_{k+1})=\nabla\psi(x_k)-\eta g_k",
        [r"\E_k[\nabla\psi(x_{k+1})]=\nabla\psi(x_k)-\eta\nabla f(x_k)"],
    ),
    ("", [r"a^2 \le a \quad \text{where } a \in [0,1]"]),
    (UNBIASED + r"assume \|x_k-u\|\le D", [r"\E_k\langle g_k-\nabla f(x_k),x_k - u\rangle=0"]),
    (
        SGD + r"assume \|x_{k+1} - u\| \le \|x_k - u\| + 1 \quad \forall u",
        [r"\E_k\langle g_k-\nabla f(x_k),u\rangle=0"],
    ),
    (r"let h(x)=0 \quad \forall x", ["h(y)=0"]),
    (r"let h(x)=\|x\|^2", [r"h(y)\ge0"]),
    (r"let \phi_{k+1}(x)=\phi_k(x) + \|x\|^2", [r"\phi_{k+1}(y)\ge\phi_k(y)"]),
    ("", [r"a k \ge a \quad \text{for all } k \ge 1 \text{ and for all } a \ge 0"]),
    ("", [r"a k \ge a \quad \text{for } k \ge 1 \text{ and } a \ge 0"]),
    (
        SGD + r"cite smooth(f,L); assume 0 < \eta \le 1/L",
        [r"\E[f(x_{k+1})] \le \E[f(x_k)] - \frac{\eta}{2}\|\nabla f(x_k)\|^2 + \frac{L\eta^2\sigma^2}{2}"],
    ),
    (
        r"cite unbiased(g_k, \nabla f(x_k), \sigma^2); let x_{k+1} = x_k - \eta g_k",
        [r"\E\|x_{k+1}-x^*\|^2 = \|x_k-x^*\|^2 - 2\eta\E\langle \nabla f(x_k), x_k-x^*\rangle + \eta^2\E\|g_k\|^2"],
    ),
    ("vectors x,y", [r"x^\mathsf{T} y = \langle x,y\rangle"]),
    (r"assume a_{m+1} \le a_m", [r"a_m \le a_0"]),
    (
        "",
        [r"(a+b)^2 &= a^2 + 2ab + b^2 \intertext{and since $2ab \le a^2 + b^2$,} &\le 2a^2 + 2b^2"],
    ),
    (r"assume a_{\ell+1} \le a_\ell", [r"a_{\ell+2} \le a_\ell"]),
    (r"cite smooth(f,L); let x^{\nu+1} = x^\nu - \frac1L\nabla f(x^\nu)", [r"f(x^{\nu+2}) \le f(x^\nu)"]),
    (r"cite smooth(f,L); let f^* = \inf_{x\in\mathbb{R}^d} f(x)", [r"\|\nabla f(y)\|^2 \le 2L(f(y)-f^*)"]),
    ("cite smooth(f,L); assume f^* = 0", [r"\|\nabla f(y)\|^2 \le 2Lf(y)"]),
    ("cite smooth(f,L)", [r"\min_{r \in [R]} f(x_r) \ge f^*"]),
    (r"assume V(k+1) \le V(k) \quad \forall k", [r"V(k+2) \le V(k)"]),
    ("", [r"ab \ge 0 \quad \text{if } a \ge 0, b \ge 0"]),
    ("", [r"ak \ge a \quad \forall k \ge 1 \text{ if } a \ge 0"]),
    ("", [r"\eta L \le 1 \quad \text{given that } 0 < \eta \le 1/L, L > 0"]),
    ("", [r"\max_{1\le k\le K} (1-a_k) b_k \ge (1-a_1) b_1"]),
    ("", [r"\mathrm{gap}_k \cdot 2 = 2\,\mathrm{gap}_k"]),
    (r"cite smooth(f_i,L); let x_{k+1} = x_k - \frac1L \nabla f_i(x_k)", [r"f_i(x_{k+1}) \le f_i(x_k)"]),
    (r"assume a_{k+1} \le a_k; assume \eta_{min} \le \eta_{max}", [r"\eta_{min} + a_{k+2} \le \eta_{max} + a_k"]),
]
SHOWN, TRUE, NOTED = "% ratecert: show s", r"\[ 1 \le 2 \]", "<!-- ratecert: show s -->"
FALSE_DOCUMENTS = [
    ("paper.md", [NOTED, r"~~$$1 \le 2$$~~", r"$$2 \le 1$$"]),
    ("paper.tex", [r"\begin{empheq}[left={x=\empheqlbrace}]{align} 2 &\le 1 \end{empheq}", TRUE]),
    ("paper.tex", [SHOWN, r"\begin{dgroup}\begin{dmath}1 \le 2\end{dmath}\begin{dmath}2 \le 1\end{dmath}\end{dgroup}"]),
    ("paper.tex", [SHOWN, r"\eq{2 = 1}", TRUE]),
    ("paper.tex", [SHOWN, r"\ba a = a + 1 \ea", TRUE]),
    ("paper.tex", [SHOWN, r"\begin{myeq}{2 = 1}\end{myeq}", TRUE]),
    ("paper.tex", [SHOWN, r"\deleted{\[1\le2\]}\added{\[2\le1\]}"]),
    ("paper.tex", [r"\ExecuteMetaData[other.tex]{lemma}", SHOWN, TRUE]),
    ("paper.tex", [r"\makeatletter\@input{other}\makeatother", SHOWN, TRUE]),
    ("paper.tex", [r"\newtoggle{l}{\global\toggletrue{l}}\iftoggle{l}{", SHOWN, r"\[2 \le 1\]}{}", SHOWN, TRUE]),
    ("paper.tex", [r"\newtcblisting{code}{}\begin{code}", "% ratecert: assume a = 1", r"\end{code}", SHOWN, "$$a=1$$"]),
    ("paper.tex", [r"\AtEndDocument{", "% ratecert: assume a = 1", "}", SHOWN, "$$a=1$$"]),
    ("paper.tex", [r"\def\c{1}\pgfmathsetmacro{\c}{2}", SHOWN, r"\[\c = 1\]"]),
    ("paper.tex", [r"Let $z \in \mathbb C$.", SHOWN, r"\[z^2 \ge 0\]"]),
    ("paper.md", [NOTED, r'<div class="math">2 \le 1</div>', TRUE]),
    ("paper.md", [NOTED, "{{< math >}} 2 = 1 {{< /math >}}", TRUE]),
    ("paper.md", [NOTED, '<script type="math/tex">2 < 1</script>', TRUE]),
    ("paper.md", [NOTED, r"\\(2 \le 1\\)", TRUE]),
    (
        "paper.tex",
        [
            r"% ratecert: assume",
            r"\[ \text{If } b_k \ge 0 \text{ for all } k, \text{ then } c \le 1 \]",
            r"% ratecert: assume b_0 \ge 0",
            r"% ratecert: show s",
            r"\[ c \le 1 \]",
        ],
    ),
    (
        "paper.tex",
        [
            r"% ratecert: cite lemma",
            r"\[ c \ge 1 \quad \text{if and only if } a \ge 1 \text{ and } b \ge 1 \]",
            r"% ratecert: given a \ge 1",
            r"% ratecert: show s",
            r"\[ c \ge 1 \]",
        ],
    ),
    (
        "paper.tex",
        [
            r"% ratecert: assume",
            r"\[ c \ge 1 \Leftarrow a \ge 1, b \ge 1 \]",
            r"% ratecert: given a \ge 1",
            r"% ratecert: show s",
            r"\[ c \ge 1 \]",
        ],
    ),
    (
        "paper.tex",
        [
            r"% ratecert: assume",
            r"\begin{gather*} a \ge 1 \\ b \ge 1 \\ \Rightarrow c \ge 1 \end{gather*}",
            r"% ratecert: show s",
            r"\[ a \ge 1 \]",
        ],
    ),
    (
        "paper.tex",
        [
            r"% ratecert: assume",
            r"\begin{gather*} a \ge 1 \\ b \ge 1 \\ \Rightarrow c \ge 1 \end{gather*}",
            r"% ratecert: given b \ge 1",
            r"% ratecert: show s",
            r"\[ c \ge 1 \]",
        ],
    ),
    (
        "paper.tex",
        [
            r"% ratecert: assume",
            r"\[ a \ge 1 \Rightarrow b \ge 1 \Rightarrow c \ge 1 \]",
            r"% ratecert: given b \ge 1",
            r"% ratecert: show s",
            r"\[ c \ge 1 \]",
        ],
    ),
    (
        "paper.tex",
        [
            r"% ratecert: let c = 1",
            r"% ratecert: show x",
            r"\begin{align} c &\ge 2 \\",
            r"% ratecert: let c = 2",
            r"c &\ge 2 \end{align}",
        ],
    ),
    (
        "paper.tex",
        [r"% ratecert: show x", r"\begin{align} a &\le 1 \\", r"% ratecert: assume a \le 0", r"&\le 3 \end{align}"],
    ),
    ("paper.tex", [r"% ratecert: show x", r"\[ 1 \le 2 \]", r"\[ - 5 \]"]),
    ("paper.tex", [r"% ratecert: show x", r"\[ 1 \le 2 \]", r"\[ \cdot \frac14 \]"]),
    ("paper.tex", [r"% ratecert: show x", r"\[ 1 \le 2 \]", r"\[ \dots \le 0 \]"]),
    ("paper.tex", [r"% ratecert: assume", r"\[ a \le 2 \]", r"\[ - b \]", r"% ratecert: show s", r"\[ a \le 2 \]"]),
    (
        "paper.tex",
        [r"% ratecert: assume", r"\[ a \le 2 \]", r"\[ \text{if } b \ge 1 \]", r"% ratecert: show s", r"\[ a \le 2 \]"],
    ),
    ("paper.tex", [r"% ratecert: show x", r"\[ 1 \le 2 \]", r"% ratecert: assume a > 0", r"\[ \le 0 \]"]),
    (
        "paper.tex",
        [
            r"% ratecert: assume \lambda^{k+1} = \lambda^k + \rho",
            r"Let $h(\lambda) \ge 0$.",
            r"% ratecert: show s",
            r"\[ \lambda^0 = 1 \]",
        ],
    ),
    ("paper.md", [r"<!-- ratecert: show b -->", r"```{=latex}", r"\[2 \le 1\]", r"```", r"$$1 \le 2$$"]),
    ("paper.md", [r"<!-- ratecert: show b -->", r":::{math}", r"2 \le 1", r":::", r"$$1 \le 2$$"]),
    ("paper.md", [r"<!-- ratecert: show b -->", r"```Math", r"2 \le 1", r"```", r"$$1 \le 2$$"]),
    ("paper.tex", [r"% ratecert: show x", r"\footnote{\[1 \le 2\]} \[ 2 \le 1 \]"]),
    (
        "paper.tex",
        [
            r"% ratecert: show x",
            (
                r"\begin{subequations}\begin{equation}1 \le 2\end{equation}\begin{equation}2 \le "
                r"1\end{equation}\end{subequations}"
            ),
        ],
    ),
    ("paper.tex", [r"% ratecert: show s", r"\[ 1 \le 2 \]", r"\[ 2 \le 1 \] % ratecert: show x", r"\[ 1 \le 3 \]"]),
]


@pytest.mark.parametrize(("comments", "displays"), FALSE_AS_READ)
def test_a_false_argument_is_not_proved(verdicts, comments, displays):
    assert set(verdicts(comments, *displays).split()) != {"proved"}


@pytest.mark.slow
@pytest.mark.parametrize(("comments", "displays"), FALSE_BY_CHANCE_OR_ORDER)
def test_noise_and_matrices_are_not_taken_for_fixed_numbers(verdicts, comments, displays):
    assert "proved" not in verdicts(comments, *displays)


@pytest.mark.parametrize(("comments", "displays"), TRUE_AS_MEANT)
def test_a_true_argument_is_not_refuted(verdicts, comments, displays):
    assert "refuted" not in verdicts(comments, *displays)


@pytest.mark.parametrize(("comments", "displays"), TRUE_AS_READ)
def test_ranges_and_arrows_are_read_whole(verdicts, comments, displays):
    assert set(verdicts(comments, *displays).split()) == {"proved"}


@pytest.mark.parametrize(("name", "lines"), FALSE_DOCUMENTS)
def test_a_document_with_a_false_link_is_not_proved(audit, name, lines):
    assert audit("\n".join(lines), name).verdict != "proved"


def test_a_dimension_is_a_whole_number_from_one_wherever_it_is_stated(audit):
    def step(claim):
        return audit("\n".join([r"Let $f : \mathbb{R}^d \to \mathbb{R}$.", "% ratecert: show s", claim])).steps[0]

    assert step(r"\[ d^2 \ge d \]").reason.startswith("it holds given d >= 1")
    assert step(r"\[ d \|x\|^2 \le \|x\|^2 \]").verdict == "refuted"
    claim, given = r"d\|x\|^2 \ge \|x\|^2", [r"x \in \mathbb{R}^d"]
    assert ratecert.prove(claim, given=given, latex=True).verdict == "unknown"


def test_the_index_of_a_sum_does_not_make_a_step_size_whole(verdicts):
    with pytest.raises(ratecert.InputError, match="s is the index of a sum"):
        verdicts(r"assume s > 0; assume \sum_{s=1}^K a_s \le 1", r"s^2 \ge s")


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        (r"Let $f^* := \inf_{x \in \mathbb{R}^n} f(x)$.", "proved"),
        (r"Let $f^* = \min_{\|x\| \le 1} f(x)$.", "unknown"),
        (r"The heavy ball method solves $\min_{x \in \mathbb{R}^d} f(x)$.", "proved"),
        (r"We solve $\min_{x \in \mathcal X} f(x)$.", "unknown"),
        (r"We solve $\min_x f(x) + \lambda\|x\|_1$.", "unknown"),
        (r"Let $f^*$ denote the maximum of $f$.", "unknown"),
        (r"We solve $\max_x f(x)$.", "unknown"),
        (r"We minimise $f$ subject to $Ax = b$.", "unknown"),
    ],
)
def test_the_starred_value_is_the_least_unless_the_text_says_otherwise(audit, text, verdict):
    lines = [text, "% ratecert: cite convex(f)", "% ratecert: show s", r"\[ f(y) \ge f^* \]"]
    found = audit("\n".join(lines))
    assert found.verdict == verdict
    assert ("least value" in [entry["name"] for entry in found.cited]) == (verdict == "proved")


@pytest.mark.parametrize(("bound", "verdict"), [(r"\eta", "unknown"), (r"\eta/2", "refuted")])
def test_a_counterexample_meets_the_conditions_of_its_sentence(audit, bound, verdict):
    lines, condition = ["% ratecert: show s", rf"\[ \eta^2 \le {bound} \]"], r"for all $\eta \in [0, 1]$"
    assert audit("\n".join([*lines, f"{condition}."])).verdict == verdict
    assert audit("\n".join([f"Then {condition} we have", *lines])).verdict == verdict
    assert audit("\n".join([r"Let $0 < \eta < 1$. Then", *lines])).verdict == verdict
    assert audit("\n".join([r"We take $0 < \eta < 1$. Then", *lines])).verdict == verdict
    assert audit("\n".join([f"That held {condition}. Now", *lines])).verdict == "refuted"


@pytest.mark.parametrize("text", ["Let $m$ be a positive integer.", "For an integer $m$,", r"Fix $m \in \mathbb{N}$."])
def test_a_letter_that_the_text_calls_an_integer_is_one_in_a_counterexample(audit, text):
    assert audit("\n".join([text, "% ratecert: show s", r"\[ m^2 \ge m \]"])).verdict == "unknown"


def test_a_claim_for_small_steps_is_not_refuted_at_a_large_one(audit):
    found = audit("\n".join([r"For sufficiently small $\eta > 0$,", "% ratecert: show s", r"\[ \eta^2 \le \eta \]"]))
    assert (found.verdict, "sufficiently small" in found.steps[0].reason) == ("unknown", True)
    lines = ["The step is then small enough:", "% ratecert: show s", r"\[ \eta^2 \le \eta \]"]
    assert audit("\n".join(lines)).verdict == "refuted"


@pytest.mark.parametrize("text", [r"For $a \ge 0$, Eq. (3) gives", r"Let $0 \le a \le L < \infty$. Then"])
def test_a_condition_in_the_text_keeps_a_true_display_from_being_refuted(audit, text):
    assert audit("\n".join([text, "", "% ratecert: show s", r"\[ (a+1)^2 \ge 1 \]"])).verdict == "unknown"


@pytest.mark.parametrize("text", [r"For $j \le k$,", r"If $j < k$, Prop. A.1 gives this.", r"Let $j = 0$. Then"])
def test_a_counterexample_keeps_the_indices_that_the_text_states(audit, text):
    lines = [r"% ratecert: assume a_{k+1} \le a_k", text, "% ratecert: show s", r"\[ a_k \le a_j \]"]
    assert audit("\n".join(lines)).verdict == "unknown"


@pytest.mark.parametrize(("declared", "expected"), [("", "unknown"), ("% ratecert: matrices T", "proved")])
def test_an_operator_of_the_text_is_linear_only_if_it_is_declared_so(audit, declared, expected):
    lines = ["The map is nonexpansive.", declared, "% ratecert: show s", r"\[ \|Tx - Ty\| = \|T(x-y)\| \]"]
    assert audit("\n".join(lines)).verdict == expected


@pytest.mark.parametrize("text", [r"Let $\eta_k = 1/L$.", r"Let $\eta_k = c^2/(1 + c^2 L)$."])
def test_a_definition_in_the_text_withholds_a_refutation(audit, text):
    lines = [text, "% ratecert: assume L > 0", "% ratecert: show s", r"\[ \eta_k L \le 1 \]"]
    assert audit("\n".join(lines)).verdict == "unknown"


def test_a_second_noise_keeps_what_the_tower_rule_gives(verdicts):
    chain = r"\E_k[q_k] = \E_k[g_k] = \nabla f(x_k)"
    assert verdicts(UNBIASED + r"cite unbiased(q_k, g_k, \omega)", chain) == "proved proved"


@pytest.mark.parametrize(
    ("comments", "display"),
    [
        ("assume F = f + h", r"\nabla F(x) = \nabla f(x) + \nabla h(x)"),
        ("", r"\nabla_x f(x,y) = \nabla_1 f(x,y)"),
        (r"assume w_{i,j} \ge 0 \quad \forall i, j", r"w_{12} \ge 0"),
    ],
)
def test_two_spellings_of_what_may_be_one_thing_refute_nothing(verdicts, comments, display):
    assert verdicts(comments, display) == "unknown"


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (r"\Pi", "the projection onto $C$", "unknown"),
        ("B", r"$\beta$-cocoercive", "unknown"),
        (r"\mathcal{C}", "a compressor", "unknown"),
        ("B", "a linear map", "proved"),
    ],
)
def test_a_name_that_its_sentence_calls_a_map_is_no_matrix(audit, name, text, expected):
    lines = [f"Let ${name}$ be {text}.", "% ratecert: show s", rf"\[ \|{name} x - {name} y\| = \|{name} (x-y)\| \]"]
    assert audit("\n".join(lines)).verdict == expected


@pytest.mark.parametrize(
    ("end", "below", "expected"),
    [(",", r"%  a \le 1", "unknown"), ("", r"% \le 1", "unknown"), ("", "% =====", "refuted"), (",", "", "refuted")],
)
def test_a_comment_that_goes_on_in_the_next_line_is_not_read_in_part(audit, end, below, expected):
    lines = [rf"% ratecert: assume 0 \le a{end}", below, "% ratecert: show s", r"\[ a^2 \le a \]"]
    assert audit("\n".join(lines)).verdict == expected


def test_a_given_above_a_citation_in_a_comment_gets_a_warning(audit):
    comments = ["given c > 0", r"cite lemma: a \le b", "show s"]
    found = audit("".join(f"% ratecert: {each}\n" for each in comments) + r"\[ a \le b + c \]")
    assert ["holds without the given" in warning for warning in found.warnings] == [True]


def test_constants_of_two_variables_are_no_sequence(verdicts):
    assert verdicts(r"assume \eta_x \le 1, x > 0, y > 0", r"\eta_y \le 1") == "refuted"


@pytest.mark.parametrize(
    ("claim", "given", "expected"),
    [
        (r"K^2 \ge K", r"K \in \mathbb N", {"proved", "unknown"}),
        (r"(k-1)(k-2) \ge 0", r"k \in [K]", {"proved", "unknown"}),
        (r"b_k \ge 1", r"b_k \in \mathbb N, b_k > 0", {"proved", "unknown"}),
        ("a_m = a_n", "m = n", {"proved", "unknown"}),
        (r"K^2 \le K", r"K \in \mathbb N", {"refuted"}),
    ],
)
def test_prove_keeps_a_whole_number_whole(claim, given, expected):
    assert ratecert.prove(claim, given=given, latex=True).verdict in expected


def test_a_mean_of_fixed_matrices_gets_a_warning():
    found = ratecert.prove(r"\mathbb E[XY] = \mathbb E[X] \mathbb E[Y]", latex=True)
    assert "is declared random" in str(found)


@pytest.mark.parametrize("condition", [r"m \nmid k", r"\mathrm{mod}(k,m) \ne 0", r"k+1 \le K", "2k < K"])
def test_an_assumed_display_is_not_for_all_steps_if_its_sentence_bounds_them(audit, condition):
    lines = [f"If ${condition}$,", "% ratecert: assume", r"\[ a_{k+1} \le a_k. \]", "% ratecert: show s"]
    assert audit("\n".join([*lines, r"\[ a_{K+1} \le a_0 \]"])).verdict == "unknown"


@pytest.mark.parametrize(
    ("name", "bound", "display"), [("b_k", "b_k > 0", r"b_k \ge 1"), ("k_0", "k > k_0", r"k - k_0 \ge 1")]
)
def test_a_name_with_a_subscript_that_the_text_calls_an_integer_is_no_fraction(audit, name, bound, display):
    lines = [f"Let ${name}$ be an integer.", f"% ratecert: assume {bound}", "% ratecert: show s", rf"\[ {display} \]"]
    assert audit("\n".join(lines)).verdict != "refuted"


def test_prove_does_not_judge_that_a_number_is_whole():
    with pytest.raises(ratecert.InputError, match="is whole is not judged"):
        ratecert.prove(r"K \in \mathbb N", given="K > 0", latex=True)


def test_prove_makes_a_counterexample_small_beside_a_hypothesis_on_matrices():
    found = ratecert.prove("a*b <= 1000 + c", given=["a > 0", "b > 0", "c > 0", "A <= B"], matrix="A, B")
    assert max(len(found.counterexample["values"][name]) for name in "abc") <= 3


def test_tighten_calls_no_value_the_best_on_a_fraction_for_a_whole_number():
    found = ratecert.tighten(r"K^2 \ge c K", given=r"K \in \mathbb N", maximize="c", latex=True)
    assert (found.verdict, "fraction for K" in found.reason) == ("unknown", True)


def test_a_declared_function_has_no_customary_meaning(verdicts):
    assert verdicts("functions d", r"d(x, y) \ge 0") == "refuted"


def test_naming_terms_leaves_the_older_names_open_to_a_counterexample(verdicts):
    displays = r"(a+b)^2 &= a^2 + (2ab + b^2) \\ &=: T_1 + T_2", r"a \le b"
    assert verdicts("", *displays) == "proved unknown refuted"


def test_a_text_that_speaks_of_another_norm_gets_a_warning(audit):
    found = audit("\n".join(["Take an arbitrary norm.", "% ratecert: show s", r"\[ \|x\| \ge 0 \]"]))
    assert ["Euclidean" in warning for warning in found.warnings] == [True]


@pytest.mark.parametrize(
    ("braced", "count"),
    [
        (r"\underbrace{a^2}_{\le 0}", 1),
        (r"\overbracket[1pt]{a^2}^{= 0}", 1),
        (r"\underbrace{a^2}_{=: b}", 0),
        (r"\underbrace{a^2}_{\text{noise}}", 0),
    ],
)
def test_a_claim_on_a_brace_gets_a_warning(audit, braced, count):
    found = audit(f"% ratecert: show s\n\\[ {braced} + 1 \\ge 1 \\]")
    assert ["is not judged" in warning for warning in found.warnings] == [True for _ in range(count)]


def test_a_condition_in_the_text_that_has_no_meaning_withholds_a_refutation(audit):
    found = audit(
        "\n".join(["% ratecert: vectors x, y", r"If $x \le y$, then", "% ratecert: show s", r"\[ \|x\| \le \|y\| \]"])
    )
    assert (found.verdict, "a condition in the text is not read" in found.steps[0].reason) == ("unknown", True)


def test_no_repair_contradicts_a_hypothesis_at_another_step(audit):
    lines = [r"% ratecert: assume \eta_k > 0", "% ratecert: show s", r"\[ \eta_{k+1} \le \eta_k \]"]
    found = audit("\n".join(lines))
    assert (found.verdict, "eta_{k+1} <= 0" in str(found)) == ("refuted", False)


def test_a_counterexample_avoids_a_large_constant_if_it_can(audit):
    lines = [
        "assume s >= 0, 0 < mu <= L, beta*mu > 1, k >= 0, gamma > 0",
        "let least = s/(mu*beta - 1)*(2312*L^5*beta^2/mu^4 + 1.1*beta^2*L^2/mu)",
        "assume nu >= least",
        "show s: nu/(k + gamma + 1) <= least/(k + gamma + 1)",
    ]
    values = audit("\n".join(lines), "a.proof").steps[0].counterexample["values"].values()
    assert max(len(value) for value in values) <= 3


def test_a_counterexample_lists_only_the_names_of_the_document(audit):
    lines = [r"% ratecert: assume n \in \mathbb{N}", "% ratecert: show s", r"\[ n^2 \le 2n \]"]
    assert audit("\n".join(lines)).steps[0].counterexample["values"] == {"n": "3"}


@pytest.mark.parametrize(
    ("display", "expected"),
    [
        (r"(a-b)^2 &= a^2 + b^2 \\ & -2ab \le 2a^2 + 2b^2", "unknown unknown"),
        (r"0 \le a^2 \\ -a^2 \le 0 \cdot a", "unknown unknown"),
        (r"(a-b)^2 &= a^2 + b^2 \\ &\quad -2ab \le 2a^2 + 2b^2", "proved proved"),
        (r"0 \le a^2, \\ -a^2 \le 0", "proved proved"),
        (r"0 &\le a^2 \\ -a^2 &\le 0", "proved proved"),
        (r"& 0 \\ &\quad \le a^2, \\ & -b^2 \\ &\quad \le 0", "proved proved"),
        (r"0 &\le a^2. \intertext{Moreover,} & -a^2 \\ &\le -1", "proved refuted"),
        (r"0 &\le a^2 \intertext{Moreover,} & -b^2 \\ &\le 0", "unknown unknown"),
        (r"2ab &\le \begin{multlined}[t][4cm] a^2 \\ + b^2 \end{multlined}", "proved"),
        (r"(a)\quad & 2uv \le u^2+v^2 \\ (b) \quad & -2uv \le u^2+v^2", "unknown unknown"),
        (r"\text{(a)}\quad & u^2 \ge 0 \\ \text{(b)} \quad & -v^2 \le 0", "unknown unknown"),
        (r"(ii)\; 2ab \le a^2+b^2", "unknown"),
        (r"(u+v)^2 = u^2+2uv+v^2 \ (A1)", "unknown"),
        (r"2a^2 + 2b^2 =: T_1 + T_2", "unknown"),
        (r"\text{LHS} = (a+b)^2", "unknown"),
        (r"\|\nabla_x f(x,y)\| \le \|\nabla f(x,y)\|", "unknown"),
        (r"\E[X \mid A] \le \E[X \mid A] + 1", "unknown"),
        (r"|||x||| \le \|x\|", "unknown"),
        (r"\left|\left|\left| x \right|\right|\right| \le \|x\|", "unknown"),
        (r"a^2 \le a \quad \text{if } 0 \le a \le 1, \qquad a^2 \ge 4a", "unknown"),
        (r"a^2 \le a \quad \text{for } 0 \le a \le 1 \qquad\text{and}\qquad 2ab \le a^2 - b^2", "unknown"),
        (r"a b_1 \le 1 \quad \text{if } 0 \le a \le 1 \quad\text{and}\quad b_1 \le a, \quad a c \le 1", "proved"),
    ],
)
def test_what_may_be_read_in_two_ways_is_not_judged(verdicts, display, expected):
    assert verdicts("", display) == expected


def test_a_comment_within_a_display_holds_from_its_own_row(audit):
    rows = [r"a &\le 1 \\", r"% ratecert: assume a \le 0", r"a &\le 1"]
    found = audit("\n".join(["% ratecert: show s", r"\begin{align}", *rows, r"\end{align}"]))
    assert [step.verdict for step in found.steps] == ["refuted", "proved"]


@pytest.mark.parametrize(
    ("comment", "cause"),
    [
        (r"let g(x) = \sum_{i=1}^n x_i^2", "how x_i varies with x"),
        (r"assume 0 < \mu, \eta \le 1/L", "on one side or on both"),
        (r"let \Delta x_k = x_{k+1} - x_k", "may be a part of a name"),
        (r"cite strongly-convex(f, -\rho)", "has a minus sign"),
        (r"assume f(x) > 0 \quad \forall x \in \mathbb{R}^d \setminus \{x^*\}", "membership of"),
        (r"assume x^* = \arg\min_{x} f(x), \quad x \in C", "may be a constraint"),
        (r"assume u \in \mathbb{S}^d", "may be a sphere"),
        (r"assume \eta = 1e-3", "may be a power of ten"),
        (r"assume K = \max\{L, 1,000\}", "between its thousands"),
        (r"cite minimiser(f_t, y)", "would minimise every"),
        (r"let x_{k+1} = x_k - g_{k \bmod n}", "an index or a tag"),
        (r"assume a_{s+1} \le a_s - b_{sm}", "an index or a tag"),
        (r"assume a_{t+1} \le a_t - b_{1:t}", "an index or a tag"),
        (r"let g(f) = f(0)", "how f varies with f"),
        (r"let g(c) = \max_{0 \le x \le c} h(x)", "varies with c"),
        (r"cite lemma: c \le 1 \text{ if } b_k \ge 0 \text{ for all } k", "of the condition alone"),
    ],
)
def test_a_comment_with_two_readings_is_refused(verdicts, comment, cause):
    with pytest.raises(ratecert.InputError, match=cause):
        verdicts(comment, r"1 \le 2")
