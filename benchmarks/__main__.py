"""Usage: python -m benchmarks [NAME...] [--data DIR]"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from benchmarks import commands, diagnosis, editing, generation, grading, peers, watching


def run_benchmarks(
    names: Annotated[list[str] | None, typer.Argument(help="Which to run; all if omitted.")] = None,
    data: Annotated[Path | None, typer.Option(help="All of Fashion-MNIST, for training.")] = None,
    first_chapter: Annotated[int, typer.Option(min=1, help="Where course starts.")] = 1,
    learners: Annotated[int, typer.Option(min=1, help="The class size, for grade.")] = 120,
    scale: Annotated[int, typer.Option(min=1, help="The larger class's multiple of that.")] = 10,
    scaled_exercises: Annotated[int, typer.Option(min=1, help="Its number of exercises.")] = 4,
) -> None:
    benchmarks: dict[str, Callable[[], None]] = {
        "saves": watching.benchmark_saves,
        "peers": peers.benchmark_peers,
        "course": partial(watching.benchmark_course, first_chapter),
        "pairs": diagnosis.benchmark_mistake_pairs,
        "spawn": watching.benchmark_spawn,
        "spawn-commands": commands.benchmark_spawned_commands,
        "lsp": editing.benchmark_editing,
        "resources": watching.benchmark_resources,
        "play": watching.benchmark_play,
        "commands": commands.benchmark_commands,
        "large": commands.benchmark_large_course,
        "report": commands.benchmark_report,
        "grade": partial(grading.benchmark_grading, learners, scale, scaled_exercises),
        "train": partial(commands.benchmark_training, data),
        "generation": generation.benchmark_generation,
    }
    if unknown_names := set(names or ()) - benchmarks.keys():
        raise typer.BadParameter(f"{', '.join(unknown_names)}: choose from {', '.join(benchmarks)}")
    for name in names or benchmarks:
        benchmarks[name]()


typer.run(run_benchmarks)
