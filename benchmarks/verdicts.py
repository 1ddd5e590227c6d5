"""How often verdicts, cures and defaults are right, on seeded homework that an independent oracle marks.

    python -m benchmarks.verdicts [FIRST_SEED [COUNT [held | classes]]]

With `held`, each problem has an L1 penalty or a constraint, and every fourth is a fit. With `classes`, each
is a classifier: softmax, the hinge loss, products of features or a network.
Each fault is printed with its seed. The exit code is 1 if a target is missed.
"""

import sys
from collections import Counter

from tests.outcome.classifiers import UndecidedError, examine_classifier
from tests.outcome.held_fits import examine_fit
from tests.outcome.oracle import default_fit_excess, examine

# What is counted, and the share of it that may fail.
TARGETS = {
    "code": ("False codes", 0.001),
    "statement": ("Runs with a false statement in their message or cure", 0.0),
    "cure": ("Cures that end at neither a minimum nor an honest end", 0.01),
    "default": ("Default runs that miss a minimum lying downhill", 0.01),
    "fit": ("Default fits of lab curves over 1% above the best loss", 0.02),
    "endpoint": ("Runs on which a sweep or a rate scan disagrees", 0.0),
}


POPULATIONS = {
    "plain": examine,
    "held": lambda seed: examine(seed, held=True) if seed % 4 else examine_fit(seed),
    "classes": examine_classifier,
}


def main(first: int = 10_000, count: int = 3_000, population: str = "plain") -> int:
    tried: Counter[str] = Counter()
    failed: Counter[str] = Counter()
    for seed in range(first, first + count):
        try:
            answer, faults = POPULATIONS[population](seed)
        except UndecidedError as error:
            print(f"{seed} is left out: {error}")
            continue
        if seed % 10 == 0 and population == "plain":
            excess = default_fit_excess(seed)
            faults["fit"] = [f"lab curve, {excess:.0%} above"] * bool(excess > 0.01)
        for heading, found in faults.items():
            tried[heading] += 1
            failed[heading] += bool(found)
            if found and answer:
                request, method, said = answer.request, answer.request.method, answer.diagnosis
                problem = request.problem.model_dump(exclude={"data", "features"}, exclude_defaults=True)
                print(
                    f"{seed} {heading} {found}: {problem} from {request.start}, {method.optimizer.name}",
                    end=" ",
                )
                print(f"at {method.learning_rate:g}: {said.message} {said.cure.message if said.cure else ''}")
    print("| Counted | Found | Of |\n| --- | --: | --: |")
    for heading, (name, _) in TARGETS.items():
        print(f"| {name} | {failed[heading]:,} | {tried[heading]:,} |")
    return int(any(failed[heading] > share * tried[heading] for heading, (_, share) in TARGETS.items()))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:3]), *sys.argv[3:]))
