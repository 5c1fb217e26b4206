"""Defines methods that draw components of a finite sum. The term g is 0 unless the class has a second term."""

from typing import Any


def saga(f: Any, g: Any, x: Any, table: Any, *, tau: Any) -> Any:
    """SAGA, whose table keeps the last gradient of each component."""
    i = f.sample()
    gradient = f.grad(x, i)
    x = g.prox(x - tau * (gradient - table[i] + table.mean()), tau)
    table[i] = gradient
    return x, table


def l_svrg(f: Any, g: Any, x: Any, w: Any, *, tau: Any, p: Any) -> Any:
    """Loopless SVRG, whose snapshot w moves to x with probability p."""
    i = f.sample()
    return g.prox(x - tau * (f.grad(x, i) - f.grad(w, i) + f.grad(w)), tau), f.coin(p).pick(x, w)


def l_vr_agda(f: Any, x: Any, y: Any, w_x: Any, w_y: Any, *, tau1: Any, tau2: Any, p: Any) -> Any:
    """Loopless variance-reduced AGDA, with an index for each player."""
    i, j, coin = f.sample(), f.sample(), f.coin(p)
    x_next = x - tau1 * (f.grad_x(x, y, i) - f.grad_x(w_x, w_y, i) + f.grad_x(w_x, w_y))
    y_next = y + tau2 * (f.grad_y(x_next, y, j) - f.grad_y(w_x, w_y, j) + f.grad_y(w_x, w_y))
    return x_next, y_next, coin.pick(x, w_x), coin.pick(y, w_y)
