"""Random formulas, each written as a user might write it and built separately in SymPy."""

import sympy

X, Y, Z = SYMBOLS = sympy.symbols("x y z", real=True)

# Each is defined and smooth for all real arguments.
UNARY = [
    ("sin({})", sympy.sin),
    ("cos[{}]", sympy.cos),
    ("tan(sin({}))", lambda u: sympy.tan(sympy.sin(u))),
    ("arcsin(tanh({})/2)", lambda u: sympy.asin(sympy.tanh(u) / 2)),
    (r"\cos^{{-1}}(\frac{{cos({})}}{{3}})", lambda u: sympy.acos(sympy.cos(u) / 3)),
    ("atan({})", sympy.atan),
    ("sinh(atan({}))", lambda u: sympy.sinh(sympy.atan(u))),
    ("cosh(sin({}))", lambda u: sympy.cosh(sympy.sin(u))),
    ("e^(-({})²/9)", lambda u: sympy.exp(-(u**2) / 9)),
    ("ln(1 + ({})^2)", lambda u: sympy.log(1 + u**2)),
    ("log2(2 + sin({}))", lambda u: sympy.log(2 + sympy.sin(u), 2)),
    ("log_{{10}}(2 + cos({}))", lambda u: sympy.log(2 + sympy.cos(u), 10)),
    (r"\sqrt{{1 + ({})**2}}", lambda u: sympy.sqrt(1 + u**2)),
    (r"\sqrt[3]{{2 + sin({})}}", lambda u: sympy.cbrt(2 + sympy.sin(u))),
    ("sigmoid({})", lambda u: 1 / (1 + sympy.exp(-u))),
    ("softplus({})", lambda u: sympy.log(1 + sympy.exp(u))),
    ("(−({}))", lambda u: -u),
    ("({})^3", lambda u: u**3),
    ("(2 + cos({}))^-2", lambda u: (2 + sympy.cos(u)) ** -2),
    ("(2 + sin({}))^1.5", lambda u: (2 + sympy.sin(u)) ** sympy.Rational(3, 2)),
    ("2^(sin({}))", lambda u: 2 ** sympy.sin(u)),
]
BINARY = [
    ("{} + {}", lambda u, v: u + v),
    ("{} - ({})", lambda u, v: u - v),
    ("({})({})", lambda u, v: u * v),
    ("3({})·({})/4", lambda u, v: 3 * u * v / 4),
    ("({})/(2 + sin({}))", lambda u, v: u / (2 + sympy.sin(v))),
    ("(2 + cos({}))^(sin({}))", lambda u, v: (2 + sympy.cos(u)) ** sympy.sin(v)),
]
LEAVES = [
    ("x", X),
    ("y", Y),
    ("z", Z),
    ("2xy", 2 * X * Y),
    ("x^2", X**2),
    ("0.5", sympy.S.Half),
    ("pi", sympy.pi),
]


def expression(random, depth):
    if depth == 0:
        return random.choice(LEAVES)
    arity = random.choice([1, 2, 2])
    template, build = random.choice(UNARY if arity == 1 else BINARY)
    texts, built = zip(*(expression(random, depth - 1) for _ in range(arity)), strict=True)
    return template.format(*texts), build(*built)


def function(random, depth=3):
    text, built = expression(random, depth)
    return f"f(x, y, z) = {text}", built
