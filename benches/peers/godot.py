"""Times a benchmark scene in Godot. Needs an X display."""

import json
import math
import os
import shlex
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import tomllib
from collections import Counter
from itertools import pairwise
from pathlib import Path

from workloads import VIEW, Numbers, Table

PROJECTS = Path(__file__).resolve().parent / "godot"
# Each engine's major version and arguments.
ENGINES = {
    "godot3": (3, []),
    "godot4-gl": (4, ["--rendering-method", "gl_compatibility"]),
    "godot4-vk": (4, ["--rendering-method", "mobile"]),
}
# The side of the floor's tiles, by major version. Godot culls lights tile by tile.
TILE = {3: 128, 4: 64}
# Godot 4 drops lights beyond these.
LIGHTS_PER_ITEM = 15
LIGHTS_PER_VIEW = 256

Pixels = tuple[int, ...]


def motion(item: Table, center: Numbers) -> Table:
    """Where an item is over time, in radians and seconds."""
    orbit = item.get("orbit", {"radius": 0.0, "period": 1.0, "phase": 0.0})
    return {
        "center": center,
        "moves": "orbit" in item or "spin" in item,
        "orbit": orbit["radius"],
        "phase": math.tau * orbit["phase"],
        "speed": math.tau / orbit["period"],
        "rotation": math.radians(item.get("rotation", 0.0)),
        "spin": math.radians(item.get("spin", 0.0)),
    }


def occluder(item: Table) -> Table:
    x, y, w, h = item["rect"]
    return motion(item, (x + w / 2, y + h / 2)) | {"size": (w, h)}


def light(item: Table) -> Table:
    return motion(item, item["position"]) | {"radius": item["radius"], "color": item["color"]}


def grid(corner: Numbers, size: Pixels, cell: Pixels) -> list[Table]:
    """Rectangles of at most `cell` that cover `size`."""
    return [
        {
            "position": (corner[0] + x, corner[1] + y),
            "size": (min(cell[0], size[0] - x), min(cell[1], size[1] - y)),
        }
        for y in range(0, size[1], cell[1])
        for x in range(0, size[0], cell[0])
    ]


def reaches(item: Table, rect: Table) -> bool:
    """Whether the square of a light touches the rectangle anywhere on its orbit."""
    axes = zip(item["center"], rect["position"], rect["size"], strict=True)
    return all(abs(c - p - s / 2) <= s / 2 + item["radius"] + item["orbit"] for c, p, s in axes)


def split_view(lights: list[Table], corner: Numbers, size: Pixels) -> list[Table]:
    """The coarsest grid of viewports in which none has too many lights."""
    for parts in range(1, 9):
        views = grid(corner, size, tuple(math.ceil(side / parts) for side in size))
        if all(sum(reaches(item, view) for item in lights) < LIGHTS_PER_VIEW for view in views):
            return views
    raise ValueError("too many lights for Godot 4")


def assign_layers(lights: list[Table], tiles: list[Table]) -> int:
    """Put each light on the first copy of the floor with room for it; count the copies."""
    load: Counter[tuple[int, int]] = Counter()
    for item in lights:
        touched = [index for index, tile in enumerate(tiles) if reaches(item, tile)]
        while any(load[item["layer"], index] == LIGHTS_PER_ITEM for index in touched):
            item["layer"] += 1
        load.update((item["layer"], index) for index in touched)
    return 1 + max((item["layer"] for item in lights), default=0)


def describe(scene: Table, major: int) -> Table:
    """A scene as the engine's script reads it."""
    corner = tuple(c - side / 2 for c, side in zip(scene["camera"]["center"], VIEW, strict=True))
    lights = [light(item) | {"layer": 0} for item in scene["light"]]
    tiles = grid(corner, VIEW, (TILE[major], TILE[major]))
    whole: Table = {"position": corner, "size": VIEW}
    layers, views = 1, [whole]
    if major == 4:
        seen = [item for item in lights if reaches(item, whole)]
        layers, views = assign_layers(seen, tiles), split_view(seen, corner, VIEW)
    return {
        "size": VIEW,
        "corner": corner,
        "ambient": scene["ambient"],
        "lights": lights,
        "occluders": [occluder(item) for item in scene["occluder"]],
        "tiles": tiles,
        "layers": layers,
        "views": views,
    }


def start_command(major: int, cache: Path) -> list[str]:
    """What GODOT3 or GODOT4 holds, or else Debian's build."""
    if command := os.environ.get(f"GODOT{major}"):
        return shlex.split(command)
    if major == 3:
        return ["godot3-runner"]
    return shlex.split(subprocess.check_output([PROJECTS / "fetch4.sh", cache / "godot4"], text=True))


def main_thread_ms(pid: int) -> float:
    return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e6


def measure(engine: str, scene: Path, cache: Path, plan: Table, limit: float) -> Table | None:
    """Time frames as `plan` says. None if the engine has drawn none after `limit` seconds."""
    major, flags = ENGINES[engine]
    command = [*start_command(major, cache), "--audio-driver", "Dummy", *flags]
    job = describe(tomllib.loads(scene.read_text()), major) | plan | {"warm_up": 2, "picture_frame": 60}
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(PROJECTS / str(major), folder, dirs_exist_ok=True)
        if major == 4:
            # A release template only loads a project that lies beside its executable.
            command[0] = shutil.copy(shutil.which(command[0]) or command[0], folder)
            Path(folder, ".godot").mkdir()
            Path(folder, ".godot", "global_script_class_cache.cfg").write_text("list=[]\n")
        Path(folder, "job.json").write_text(json.dumps(job))
        settings = {"PEER_JOB": f"{folder}/job.json", "XDG_DATA_HOME": folder, "LANG": "en_US.UTF-8"}
        with subprocess.Popen(
            command, cwd=folder, env=os.environ | settings, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        ) as process:
            return follow(process, limit)


def follow(process: subprocess.Popen[str], limit: float) -> Table | None:
    """Collect the lines that the engine's script marks with an @."""
    report: Table = {}
    frame_ms: list[float] = []
    cpu_ms: list[float] = []
    deadline = threading.Timer(limit, process.kill)
    deadline.daemon = True
    deadline.start()
    for line in process.stderr or ():
        match line.strip().split(" ", 2):
            case ["@engine", version, adapter]:
                report = {"version": version, "adapter": adapter}
            case ["@warm", _]:
                cpu_ms = [main_thread_ms(process.pid)]
            case ["@frame", microseconds]:
                cpu_ms.append(main_thread_ms(process.pid))
                frame_ms.append(int(microseconds) / 1e3)
            case ["@picture", _]:
                pass
            case _:
                sys.stderr.write(line)
    status = process.wait()
    deadline.cancel()
    if frame_ms:
        return report | {"frame_ms": frame_ms, "cpu_ms": statistics.median(b - a for a, b in pairwise(cpu_ms))}
    if status == -signal.SIGKILL:
        return None
    raise subprocess.CalledProcessError(status, process.args)
