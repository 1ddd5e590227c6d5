"""A typed rule as a function of tensors."""

import keyword

from descentlab.formula.printing import torch_code
from descentlab.formula.rules.reading import GIVEN, is_choice, variables_of
from descentlab.formula.tree import Node, walk
from descentlab.methods.optimizers.custom import Custom

_TAKEN = ("torch", "kept", "so_far")
_FUNCTIONS = {
    "dot": "def dot(a, b):\n    return (a * b * torch.ones_like(w)).sum()",
    "norm": "def norm(a):\n    return (a * a * torch.ones_like(w)).sum().sqrt()",
    "grad": """\
def grad(point):
    point = (point + torch.zeros_like(w)).requires_grad_()
    return torch.autograd.grad(loss(point{rows}), point)[0]{noise}""",
}


def _in_python(name: str) -> str:
    """The reader lets a name hold only ASCII letters, digits and underscores, and none at its end."""
    return f"{name}_" if keyword.iskeyword(name) or name in _TAKEN else name


def rule_code(optimizer: Custom, rows: str, noise: str) -> list[str]:
    """`rows` follows the point in a call of the loss, and `noise` follows a gradient."""
    rule = optimizer.read()
    code = {name: _in_python(name) for name in (*GIVEN, *rule.constants, *rule.state)}

    def tensor(tree: Node) -> str:
        return (
            torch_code(tree, code)
            if any(variables_of(tree))
            else f"torch.as_tensor({torch_code(tree, code)})"
        )

    lines = [f"{code[name]} = torch.tensor({value!r})" for name, value in optimizer.constant_values().items()]
    lines += [f'{code[name]} = kept.get("{name}", torch.zeros_like(w))' for name in rule.memory]
    for line in rule.lines:
        if is_choice(line.tree):
            left, right, chosen, otherwise = map(tensor, line.tree.parts)
            value = f"torch.where({left} {line.tree.text} {right}, {chosen}, {otherwise})"
        else:
            value = tensor(line.tree)
        lines.append(f"{code[line.name]} = {value}")
    lines += [f'kept["{name}"] = {code[name]}' for name in rule.memory]
    update = "\n    ".join(["def update(w, g, f, eta, t, kept):", *lines, "return w"])
    called = {node.text for line in rule.lines for node in walk(line.tree) if node.kind == "call"}
    return [
        *(text.format(rows=rows, noise=noise) for name, text in _FUNCTIONS.items() if name in called),
        update,
    ]
