"""The runs as Markdown: times, and the ratios that the project's goals are set in."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from statistics import geometric_mean

from results import FLOOR, FULL_RESOLUTION, OURS, SHADOWMASK, TITLES, Results, figure
from workloads import NAMES

LIVE_SCENES = ("room", "arena", "swarm", "dungeon")
BAKED_SCENES = ("dungeon", "world")
NONE = "-"


@dataclass(frozen=True)
class Goal:
    title: str
    target: str
    # One figure for each seed of a scene.
    measure: Callable[[str], list[float]]
    is_met: Callable[[list[float]], bool]
    # The scenes that decide it.
    scenes: Sequence[str] = NAMES


def goals(results: Results) -> list[Goal]:
    def steadiness(scene: str) -> list[float]:
        medians = results.by_seed(scene, OURS, "median_ms")
        return [p99 / medians[seed] for seed, p99 in results.by_seed(scene, OURS, "p99_ms").items()]

    return [
        Goal(
            "Fastest full-resolution peer / umbra2d",
            "mean 10, each 5 or more, `world` aside",
            lambda scene: results.ratios(scene, FULL_RESOLUTION, OURS),
            lambda ratios: geometric_mean(ratios) >= 10 and min(ratios) >= 5,
            LIVE_SCENES,
        ),
        Goal(
            "Fastest full-resolution peer / shadowmask",
            "20 or more",
            lambda scene: results.ratios(scene, FULL_RESOLUTION, SHADOWMASK),
            lambda ratios: min(ratios) >= 20,
            BAKED_SCENES,
        ),
        Goal(
            "bevy_lit at half resolution / umbra2d",
            "2 or more",
            lambda scene: results.ratios(scene, ["lit-half"], OURS),
            lambda ratios: min(ratios) >= 2,
        ),
        Goal(
            "CPU time: bevy_lit / umbra2d",
            "4 or more",
            lambda scene: results.ratios(scene, ["lit", "lit-half"], OURS, "cpu_ms"),
            lambda ratios: min(ratios) >= 4,
        ),
        Goal(
            "umbra2d / umbra2d with no shadows",
            "1.5 or less",
            lambda scene: results.ratios(scene, [OURS], FLOOR),
            lambda ratios: max(ratios) <= 1.5,
        ),
        Goal("99th percentile / median", "1.3 or less", steadiness, lambda ratios: max(ratios) <= 1.3),
        Goal(
            "Peak memory, MB",
            "under 150 on `arena`",
            lambda scene: [size / 1e6 for size in results.by_seed(scene, OURS, "peak_memory_bytes").values()],
            lambda sizes: max(sizes) < 150,
            ["arena"],
        ),
    ]


def table(head: list[str], rows: Iterable[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [head, ["---"] * len(head), *rows])


def times(results: Results, key: str) -> str:
    def cell(scene: str, name: str) -> str:
        if value := results.typical(scene, name, key):
            return figure(value)
        limits = results.by_seed(scene, name, "dropped_after_s").values()
        return f"none in {max(limits):g} s" if limits else NONE

    rows = ([TITLES[name], *(cell(scene, name) for scene in results.scenes)] for name in results.renderers)
    return table(["Renderer", *results.scenes], rows)


def pass_times(results: Results) -> list[str]:
    def cell(scene: str, key: str) -> str:
        return figure(value) if (value := results.typical(scene, OURS, key)) else NONE

    keys = dict.fromkeys(key for run in results.runs for key in run if key.endswith("_pass_ms"))
    rows = [[key.removesuffix("_pass_ms"), *(cell(scene, key) for scene in results.scenes)] for key in keys]
    return ["GPU time of umbra2d's passes, in milliseconds:", table(["Pass", *results.scenes], rows)] if rows else []


def goal_row(goal: Goal, scenes: list[str]) -> list[str]:
    figures = {scene: geometric_mean(values) for scene in scenes if (values := goal.measure(scene))}
    deciding = [figures[scene] for scene in goal.scenes if scene in figures]
    verdict = "not measured" if len(deciding) < len(goal.scenes) else "yes" if goal.is_met(deciding) else "no"
    cells = [figure(figures[scene]) if scene in figures else NONE for scene in scenes]
    return [goal.title, *cells, figure(geometric_mean(deciding)) if deciding else NONE, goal.target, verdict]


def markdown(results: Results) -> str:
    adapters = sorted({run["adapter"] for run in results.runs if "adapter" in run})
    seeds = ", ".join(map(str, results.seeds))
    head = ["Measure", *results.scenes, "Mean", "Goal", "Met"]
    parts = [
        f"Soft shadows at {results.size} on {'; '.join(adapters)}. Figures are geometric means over seeds {seeds}.",
        "Median frame time, in milliseconds:",
        times(results, "median_ms"),
        "CPU time per frame, in milliseconds:",
        times(results, "cpu_ms"),
        *pass_times(results),
        "Goals. The mean is geometric, over the scenes that decide the goal:",
        table(head, (goal_row(goal, results.scenes) for goal in goals(results))),
    ]
    return "\n\n".join(parts) + "\n"
