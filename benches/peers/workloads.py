"""The benchmark's five scenes. Each is seen through a window of 1280x720 units, and each seed gives other ones."""

import random
from pathlib import Path
from typing import Any

NAMES = ("room", "arena", "swarm", "dungeon", "world")
VIEW = (1280, 720)
TILE = 32

Table = dict[str, Any]
Numbers = tuple[float, ...]


def toml(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return f'"{value}"'
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{k} = {toml(v)}" for k, v in value.items()) + " }"
    if isinstance(value, (list, tuple)):
        return "[" + ", ".join(map(toml, value)) + "]"
    return repr(value if isinstance(value, int) else float(f"{value:.8g}"))


def scene_text(scene: Table) -> str:
    """TOML for a scene given as plain keys, tables (dicts) and arrays of tables."""
    head, body = [], []
    for key, value in scene.items():
        if isinstance(value, dict):
            tables = [(f"[{key}]", value)]
        elif key in ("light", "sun", "occluder"):
            tables = [(f"[[{key}]]", item) for item in value]
        else:
            head.append(f"{key} = {toml(value)}")
            continue
        for title, table in tables:
            body += ["", title] + [f"{k} = {toml(v)}" for k, v in table.items()]
    return "\n".join(head + body) + "\n"


def orbit(rng: random.Random, radius: float) -> Table:
    return {"radius": radius, "period": rng.uniform(3, 9), "phase": rng.random()}


def light(rng: random.Random, position: Numbers, radius: float, **extra: object) -> Table:
    color = [rng.uniform(0.3, 1.0) for _ in range(3)]
    return {"position": position, "radius": radius, "color": color, "source_radius": 6.0} | extra


def crate(rng: random.Random, position: Numbers, side: float) -> Table:
    w, h = side * rng.uniform(0.6, 1.4), side * rng.uniform(0.6, 1.4)
    return {
        "rect": (position[0] - w / 2, position[1] - h / 2, w, h),
        "rotation": rng.uniform(0, 90),
        "spin": rng.uniform(-40, 40),
        "orbit": orbit(rng, 10.0),
    }


def scene(size: Numbers, lights: list[Table], occluders: list[Table], shadows: Table) -> Table:
    return {
        "version": 1,
        "ambient": 0.05,
        "world": {"size": size},
        "camera": {"center": (size[0] / 2, size[1] / 2), "zoom": 1.0},
        "shadows": shadows,
        "light": lights,
        "occluder": occluders,
    }


def scatter(rng: random.Random, lights: int, reach: float, crates: int, side: float) -> Table:
    """Everything moves in every frame, so nothing can be baked or cached."""

    def spot() -> Numbers:
        return rng.uniform(0, VIEW[0]), rng.uniform(0, VIEW[1])

    return scene(
        VIEW,
        [light(rng, spot(), reach, orbit=orbit(rng, 30.0)) for _ in range(lights)],
        [crate(rng, spot(), side) for _ in range(crates)],
        {"mode": "realtime"},
    )


def dungeon(rng: random.Random, rooms_across: int) -> Table:
    """A tile level: fixed walls, pillars and torches, with moving actors and lanterns in view."""
    room = 10 * TILE
    size = (rooms_across * room, rooms_across * room)
    walls, torches = [], []
    for row in range(rooms_across):
        for column in range(rooms_across):
            x, y = column * room, row * room
            door = rng.randint(2, 6) * TILE
            after = door + 2 * TILE
            walls += [(x, y, door, TILE), (x + after, y, room - after, TILE)]
            walls += [(x, y + TILE, TILE, door - TILE), (x, y + after, TILE, room - after)]
            cells = rng.sample([(i, j) for i in range(2, 9) for j in range(2, 9)], 6)
            walls += [(x + i * TILE, y + j * TILE, TILE, TILE) for i, j in cells[:4]]
            for i, j in cells[4:]:
                at = (x + (i + 0.5) * TILE, y + (j + 0.5) * TILE)
                torches.append(light(rng, at, 260.0, mode="mixed"))

    def in_view() -> Numbers:
        return tuple(s / 2 + rng.uniform(-v / 2, v / 2) for s, v in zip(size, VIEW, strict=True))

    lanterns = [light(rng, in_view(), 220.0, orbit=orbit(rng, 40.0)) for _ in range(4)]
    actors = [crate(rng, in_view(), 18.0) for _ in range(40)]
    fixed = [{"rect": wall, "static": True} for wall in walls]
    shadows = {"mode": "distance-shadowmask", "distance": 400.0, "fade": 0.2}
    return scene(size, torches + lanterns, fixed + actors, shadows)


def workloads(seed: int) -> dict[str, Table]:
    rng = random.Random(seed)
    return {
        "room": scatter(rng, lights=4, reach=500.0, crates=30, side=44.0),
        "arena": scatter(rng, lights=64, reach=220.0, crates=400, side=18.0),
        "swarm": scatter(rng, lights=512, reach=80.0, crates=2000, side=7.0),
        "dungeon": dungeon(rng, rooms_across=12),
        "world": dungeon(rng, rooms_across=100),
    }


def write(folder: Path, seed: int, zoom: float) -> None:
    """Write `NAME.toml` for each scene, with `zoom` pixels to a unit."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in workloads(seed).items():
        content["camera"]["zoom"] = zoom
        (folder / f"{name}.toml").write_text(scene_text(content))
