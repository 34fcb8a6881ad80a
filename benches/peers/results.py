"""Saved runs, and the figures that are drawn from them."""

from collections.abc import Iterable
from statistics import geometric_mean

from workloads import Table

OURS, FLOOR, SHADOWMASK = "umbra2d", "umbra2d-no-shadows", "umbra2d-shadowmask"
PEERS = {
    "godot3": "Godot 3",
    "godot4-gl": "Godot 4, OpenGL",
    "godot4-vk": "Godot 4, Vulkan",
    "firefly": "bevy_firefly",
    "lit": "bevy_lit",
    "lit-half": "bevy_lit, half resolution",
}
FULL_RESOLUTION = [name for name in PEERS if name != "lit-half"]
TITLES = {OURS: "umbra2d", SHADOWMASK: "umbra2d, shadowmask", FLOOR: "umbra2d, no shadows"} | PEERS


class Results:
    def __init__(self, runs: list[Table]) -> None:
        self.runs = runs
        self.size = "x".join(map(str, runs[0]["size"]))
        self.seeds: list[int] = list(dict.fromkeys(run["seed"] for run in runs))
        self.scenes: list[str] = list(dict.fromkeys(run["scene"] for run in runs))
        self.renderers = [name for name in TITLES if any(run["renderer"] == name for run in runs)]

    def by_seed(self, scene: str, renderer: str, key: str) -> dict[int, float]:
        runs = (run for run in self.runs if (run["scene"], run["renderer"]) == (scene, renderer))
        return {run["seed"]: run[key] for run in runs if run.get(key) is not None}

    def typical(self, scene: str, renderer: str, key: str = "median_ms") -> float | None:
        """The geometric mean over the seeds."""
        values = self.by_seed(scene, renderer, key).values()
        return geometric_mean(values) if values else None

    def ratios(self, scene: str, over: Iterable[str], under: str, key: str = "median_ms") -> list[float]:
        """For each seed, the smallest figure among `over` divided by that of `under`."""
        others = [self.by_seed(scene, name, key) for name in over]
        return [
            min(figures) / ours
            for seed, ours in self.by_seed(scene, under, key).items()
            if (figures := [other[seed] for other in others if seed in other])
        ]


def figure(value: float) -> str:
    """With three significant digits, or as a whole number if it is larger."""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"
