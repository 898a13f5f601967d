"""Prints Markdown tables, and keeps a list of the figures that miss their targets."""

MISSES = []


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def heading(*titles):
    print()
    row(*titles)
    print("|---|" + "--:|" * (len(titles) - 1))


def at_most(limit, value, what, form=".2f"):
    if value > limit:
        MISSES.append(f"{what}: {value:.4g}, against at most {limit:.4g}")
    return format(value, form)
