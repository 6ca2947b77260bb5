import numpy as np
import pytest
from graphs import Rig, assert_close, noise, run

from argand.gnuradio import Expression

X, Y = noise(20_003, 1), noise(20_003, 2)


def test_each_result_has_a_port_with_the_tags():
    block = Expression("p = x * conj(y); g * p, abs2(p), w > t", {"x": "c8", "y": "c8", "w": "f4"}, g=2j, t=0.5)
    rig = run(block, X, Y, Y.real, cuts=[1, 9000], tags=[(9000, "mark", "here")])
    product = X.astype(complex) * Y.conj()
    assert_close(rig.output(0), 2j * product)
    assert_close(rig.output(1), np.abs(product) ** 2)
    np.testing.assert_array_equal(rig.output(2), Y.real > 0.5)
    assert [rig.tags("mark", port) for port in range(3)] == [[(9000, "here")]] * 3


def test_parameters_and_text_change_between_samples():
    rig = Rig(Expression("g * x", g=np.float64(2))).feed(X[:10])
    rig.block.set_parameters(g=3)
    rig.feed(X[10:20]).command({"g": -1j}).feed(X[20:30]).command({"text": "x + c", "c": 5}).feed(X[30:40])
    for refused in ({"text": "abs2(x)"}, {"text": "x +"}, {"text": 4}, {"h": 1}, {"c": "five"}):
        rig.command(refused)
    expected = np.concatenate([2 * X[:10], 3 * X[10:20], -1j * X[20:30], X[30:50] + 5])
    assert_close(rig.feed(X[40:50]).end().output(), expected)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Expression("max(abs2(x))"), "a value for each sample"),
        (lambda: Expression("find(abs2(x) > 0)"), "a value for each sample"),
        (lambda: Expression("x * y"), "`y`"),
        (lambda: Expression("x", "x, x"), "different names"),
        (lambda: Expression("x", {"x": "f8"}), "must be one of"),
        (lambda: Expression("x", x=1), "is an input"),
        (lambda: Expression("g * x", g=[1, 2]), "must be a number"),
        (lambda: Expression("g * real(x)", g=1).set_parameters(g=1j), "the ports are for"),
    ],
)
def test_misuse_names_its_cause(call, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        call()
