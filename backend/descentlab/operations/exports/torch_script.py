"""A run as a PyTorch script that takes the same path."""

from descentlab.engine.descent import Descent
from descentlab.engine.plan import Plan
from descentlab.messages import say
from descentlab.messages.errors import InputError
from descentlab.methods import randomness
from descentlab.methods.method import Method
from descentlab.methods.optimizer import TorchCall
from descentlab.methods.optimizers.custom import Custom
from descentlab.operations.context import Context
from descentlab.operations.exports.models import Export
from descentlab.operations.exports.torch_problems import data_code, loss_code
from descentlab.operations.exports.torch_rule import rule_code
from descentlab.operations.exports.torch_terms import after_step, final_loss, term_functions
from descentlab.operations.runs.models import RunRequest
from descentlab.operations.runs.plans import plan_request

# The script must stand alone, so it spells out methods/randomness.py and sampling.py in plain Python.
_BITS = """\
def bits(key, position):
    z = (key + (position + 1) * 0x9E3779B97F4A7C15) % 2**64
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
    return z ^ z >> 31"""
_NOISE = f"""\
def noise(step):
    key = bits(bits(SEED, {randomness.NOISE}), step)
    draws = []
    for i in range(len(START)):
        radial = ((bits(key, 2 * i) >> 11) + 0.5) / 2**53
        turn = (bits(key, 2 * i + 1) >> 11) / 2**53
        draws.append(math.sqrt(-2 * math.log(radial)) * math.cos(2 * math.pi * turn))
    return torch.tensor(draws)"""
_KEYED = f"def epoch_order(epoch, rows):\n    key = bits(bits(SEED, {randomness.BATCHES}), epoch)\n"
_ORDERS = {
    "in_order": "def epoch_order(epoch, rows):\n    return list(range(rows))",
    "replacement": _KEYED + "    return [(bits(key, row) >> 24) * rows >> 40 for row in range(rows)]",
    "shuffle": _KEYED
    + """\
    order = list(range(rows))
    for row in range(rows):
        place = (bits(key, row) >> 24) * (row + 1) >> 40
        order[row], order[place] = order[place], row
    return order""",
}
_REPORT = """\
print("point:", dict(zip(PARAMETERS, path[-1])))
print("loss:", {loss}.item())
print("distance from Descent Lab's point:", math.dist(path[-1], EXPECTED))"""


def _has_constant_rate(method: Method) -> bool:
    return method.schedule.rate is None and method.schedule.warmup <= 1


def _torch_call(method: Method) -> TorchCall:
    optimizer, call = method.optimizer, method.optimizer.torch()
    if call is None:
        changed = optimizer.model_dump(exclude_defaults=True)
        # Name the setting, where the optimizer itself is in torch.
        for name in changed:
            if optimizer.model_copy(update={name: type(optimizer).model_fields[name].default}).torch():
                loc = ("method", "optimizer", name)
                raise InputError("export.no_setting", loc, name=str(optimizer.label), setting=name)
        raise InputError("export.no_optimizer", ("method", "optimizer"), name=str(optimizer.label))
    if method.line_search != "none":
        raise InputError("export.no_line_search", ("method", "line_search"))
    if call.constant_rate_only and not _has_constant_rate(method):
        raise InputError("export.no_schedule", ("method", "schedule"))
    return call


def _rate_code(plan: Plan) -> str:
    schedule = plan.method.schedule
    settings = {"first": plan.rate} | schedule.model_dump(exclude={"name", "per", "warmup", "formula"})
    lines = [f"{name} = {value!r}" for name, value in settings.items()]
    if schedule.rate:
        in_epochs = schedule.per == "epoch" and plan.steps_per_epoch > 1
        lines.append(f"t = step // {plan.steps_per_epoch}" if in_epochs else "t = step")
    code = schedule.expression()
    warmed = f"({code}) * min(1, (step + 1) / {schedule.warmup})"
    return "\n    ".join(["def rate(step):", *lines, f"return {warmed if schedule.warmup else code}"])


def _random_code(plan: Plan) -> list[str]:
    method = plan.method
    blocks = [_NOISE] if method.noise else []
    if method.variant != "batch":
        blocks.append(_ORDERS[method.sampling])
    if any("SEED" in block for block in blocks):
        blocks.insert(0, f"# {say('export.random_comment')}\nSEED = {plan.seed}\n\n\n{_BITS}")
    return blocks


def _batch_code(plan: Plan) -> list[str]:
    method, size = plan.method, plan.method.batch_rows(plan.problem.rows)
    if method.variant == "batch":
        return []
    return [
        f"epoch, batch = divmod(step, {plan.steps_per_epoch})",
        "if batch == 0:",
        "    order = epoch_order(epoch, len(y))",
        f"rows = order[batch * {size} : (batch + 1) * {size}]",
    ]


def _typed_loop_code(plan: Plan, optimizer: Custom) -> str:
    method = plan.method
    if method.line_search != "none":
        raise InputError("export.no_line_search", ("method", "line_search"))
    rows = "" if method.variant == "batch" else ", rows"
    noise = f" + {method.noise!r} * noise(step)" if method.noise else ""
    rate = repr(plan.rate) if _has_constant_rate(method) else "rate(step)"
    loop = [
        "w = torch.tensor(START, requires_grad=True)\n"
        "path, kept = [w.tolist()], {}\nfor step in range(STEPS):",
        *_batch_code(plan),
        f"f = loss(w{rows})",
        f"g = torch.autograd.grad(f, w)[0]{noise}",
        *([f"g = g * ({method.clip!r} / (g.norm() + 1e-6)).clamp(max=1)"] if method.clip else []),
        f"eta, t = torch.tensor({rate}), torch.tensor(step + 1.0)",
        "w = (update(w.detach(), g, f.detach(), eta, t, kept) + torch.zeros_like(w)).requires_grad_()",
        *after_step(plan),
        "path.append(w.tolist())",
    ]
    return "\n\n\n".join([*rule_code(optimizer, rows, noise), "\n    ".join(loop)])


def _loop_code(plan: Plan) -> str:
    method = plan.method
    if isinstance(method.optimizer, Custom):
        return _typed_loop_code(plan, method.optimizer)
    call = _torch_call(method)
    arguments = "".join(f", {name}={value!r}" for name, value in call.arguments.items())
    body = [] if _has_constant_rate(method) else ['optimizer.param_groups[0]["lr"] = rate(step)']
    body += _batch_code(plan)
    body += ["optimizer.zero_grad()", f"loss({'w' if method.variant == 'batch' else 'w, rows'}).backward()"]
    body += [f"w.grad += {method.noise!r} * noise(step)"] if method.noise else []
    body += [f"torch.nn.utils.clip_grad_norm_([w], {method.clip!r})"] if method.clip else []
    head = (
        "w = torch.tensor(START, requires_grad=True)\n"
        f"optimizer = torch.optim.{call.name}([w], lr={plan.rate!r}{arguments})\n"
        "path = [w.tolist()]\nfor step in range(STEPS):"
    )
    return "\n    ".join([head, *body, "optimizer.step()", *after_step(plan), "path.append(w.tolist())"])


def export_pytorch(request: RunRequest, context: Context) -> Export:
    """A script that needs only PyTorch and takes the same steps. Refused where torch has no such method."""
    problem = context.problem(request)
    plan = plan_request(problem, request)
    loop, data, loss = _loop_code(plan), data_code(problem), loss_code(problem)
    descent = Descent(plan)
    descent.advance(proceed=lambda steps: context.watch.proceed(steps / plan.most_steps))
    ending = descent.ending()
    functional = "\nimport torch.nn.functional as F" if problem.rows else ""
    opening = (
        f'"""{say("export.docstring")}"""\n\nimport math\n\nimport torch{functional}\n\n'
        "torch.set_default_dtype(torch.float64)\n\n"
        f"PARAMETERS = {list(problem.parameters)!r}\nSTART = {plan.start.tolist()!r}\n"
        f"STEPS = {ending.steps}\nEXPECTED = {ending.params.tolist()!r}"
    )
    rate = [] if _has_constant_rate(plan.method) else [_rate_code(plan)]
    blocks = [opening, data, *loss, *term_functions(plan), *rate, *_random_code(plan)]
    blocks.append(f"{loop}\n\n{_REPORT.format(loss=final_loss(plan))}")
    return Export(filename="descentlab_run.py", content="\n\n\n".join(filter(None, blocks)) + "\n")
