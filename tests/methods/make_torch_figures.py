"""Writes torch_figures.json, the paths that torch.optim takes. Needs torch: `pip install ".[peers]"`.

The torch arguments are written out here, so that they also check each declaration's own mapping.
"""

import json
from pathlib import Path

import torch
from torch import optim

FORMULA = "(1 - x)^2 + 3(y - x^2)^2 + 0.5z^2 + sin(x z)"
START = [-0.8, 1.1, 0.6]
STEPS = [1, 2, 5, 6, 7, 30, 100, 300]
BETAS = {"beta1": 0.7, "beta2": 0.95, "eps": 1e-4}
TORCH_BETAS = {"betas": (0.7, 0.95), "eps": 1e-4}

# name, rate, torch's class and what it needs by default, then other parameters in our names and in torch's.
CASES = [
    ("gd", 0.02, optim.SGD, {}, {}, {}),
    ("momentum", 0.01, optim.SGD, {"momentum": 0.9}, {"momentum": 0.5}, {"momentum": 0.5}),
    ("nesterov", 0.01, optim.SGD, {"momentum": 0.9, "nesterov": True}, {"momentum": 0.6}, {"momentum": 0.6}),
    ("adagrad", 0.1, optim.Adagrad, {}, {"eps": 1e-3}, {"eps": 1e-3}),
    ("rmsprop", 0.002, optim.RMSprop, {}, {"rho": 0.8, "eps": 1e-2}, {"alpha": 0.8, "eps": 1e-2}),
    ("adadelta", 0.2, optim.Adadelta, {}, {"rho": 0.7, "eps": 1e-5}, {"rho": 0.7, "eps": 1e-5}),
    ("adam", 0.003, optim.Adam, {}, BETAS, TORCH_BETAS),
    ("amsgrad", 0.02, optim.Adam, {"amsgrad": True}, BETAS, TORCH_BETAS),
    ("adamax", 0.004, optim.Adamax, {}, BETAS, TORCH_BETAS),
    ("nadam", 0.003, optim.NAdam, {}, BETAS, TORCH_BETAS),
    ("radam", 0.004, optim.RAdam, {}, BETAS, TORCH_BETAS),
    ("adamw", 0.003, optim.AdamW, {}, BETAS | {"weight_decay": 0.3}, TORCH_BETAS | {"weight_decay": 0.3}),
]
DECAY = {"weight_decay": 0.2}
SCHEDULES = [
    ({"name": "constant"}, optim.lr_scheduler.ConstantLR, {"factor": 1.0}),
    (
        {"name": "step", "factor": 0.7, "every": 25},
        optim.lr_scheduler.StepLR,
        {"step_size": 25, "gamma": 0.7},
    ),
    ({"name": "cosine", "period": 300}, optim.lr_scheduler.CosineAnnealingLR, {"T_max": 300}),
]


def follow(optimizer_class, rate, arguments, scheduler_class, scheduler_arguments):
    w = torch.tensor(START, requires_grad=True)
    optimizer = optimizer_class([w], lr=rate, **arguments)
    scheduler = scheduler_class(optimizer, **scheduler_arguments)
    points = []
    for step in range(1, STEPS[-1] + 1):
        optimizer.zero_grad()
        x, y, z = w
        ((1 - x) ** 2 + 3 * (y - x**2) ** 2 + 0.5 * z**2 + torch.sin(x * z)).backward()
        optimizer.step()
        scheduler.step()
        if step in STEPS:
            points.append([round(value, 13) for value in w.tolist()])
    return points


if __name__ == "__main__":
    torch.set_default_dtype(torch.float64)
    runs = [
        {
            "optimizer": {"name": name, **ours},
            "rate": rate,
            "schedule": schedule,
            "points": follow(optimizer_class, rate, needed | theirs, *scheduler),
        }
        for name, rate, optimizer_class, needed, other, torch_other in CASES
        for ours, theirs in [({}, {}), *[(other, torch_other)] * bool(other), (DECAY, DECAY)]
        for schedule, *scheduler in SCHEDULES[: 1 if ours is DECAY else None]
    ]
    head = json.dumps({"torch": torch.__version__, "formula": FORMULA, "start": START, "steps": STEPS})
    lines = ",\n".join(map(json.dumps, runs))
    Path(__file__).with_name("torch_figures.json").write_text(f'{head[:-1]}, "runs": [\n{lines}\n]}}\n')
