"""An update rule as text, read back as it was understood."""

from descentlab.formula.rules.latex import line_latex
from descentlab.formula.rules.program import program_of
from descentlab.formula.rules.reading import Rule, read_rule
from descentlab.messages import say
from descentlab.messages.errors import InputError
from descentlab.operations.context import Context
from descentlab.operations.rules.models import RuleAnswer, RuleRequest
from descentlab.operations.steps.typesetting import plain, whole

_USUAL = {
    **dict.fromkeys(("mu", "beta", "beta1", "gamma", "rho", "momentum"), 0.9),
    **dict.fromkeys(("eps", "epsilon"), 1e-8),
    **dict.fromkeys(("lambda", "wd", "weight_decay"), 0.01),
    **dict.fromkeys(("lr", "alpha", "rate", "learning_rate"), 0.1),
    "beta2": 0.999,
}


def _notes(rule: Rule) -> list[str]:
    notes = []
    if "eta" not in rule.given:
        notes.append(say("rule.no_eta"))
    if "g" not in rule.given and not rule.gradients:
        notes.append(say("rule.no_gradient"))
    if unused := rule.unused():
        notes.append(say("rule.unused", names=", ".join(unused[:8])))
    return notes


def echo_rule(request: RuleRequest, context: Context) -> RuleAnswer:
    """A typed rule, or a built-in optimizer's own: its text, its constants, and its lines typeset."""
    optimizer = request.optimizer
    if (request.rule is None) == (optimizer is None):
        raise InputError("rule.rule_or_optimizer")
    rule = optimizer.read() if optimizer else read_rule(request.rule or "")
    if rule is None:
        raise InputError("rule.no_text", ("optimizer",), name=str(optimizer and optimizer.label))
    program_of(rule)  # Which finds the numbers that are undefined.
    usual = {name: _USUAL.get(name, 1.0) for name in rule.constants}
    return RuleAnswer(
        rule=rule.source.text,
        constants=optimizer.constant_values() if optimizer else usual,
        state=list(rule.state),
        mathml=[whole(plain(line_latex(line))) for line in rule.lines],
        notes=_notes(rule),
    )
