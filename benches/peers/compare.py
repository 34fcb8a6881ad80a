"""Time umbra2d and its peers in turn on generated scenes. Print tables, and save the runs and a chart."""

import argparse
import json
import os
import statistics
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import chart
import godot
import tables
import workloads
from results import FLOOR, OURS, PEERS, SHADOWMASK, Results
from workloads import Table

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"))
# Bevy takes a quarter of an hour to build, so it is kept where `cargo clean` leaves it.
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "lighting-peers"
FLAGS = {
    OURS: ["--mode", "realtime"],
    FLOOR: ["--mode", "realtime", "--no-shadows"],
    SHADOWMASK: ["--mode", "shadowmask"],
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./dev bench", description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("--seeds", nargs="+", type=int, default=[1, 2, 3], help="each gives other scenes")
    add("--scenes", nargs="+", choices=workloads.NAMES, default=workloads.NAMES, help="what to draw")
    add("--peers", nargs="*", choices=PEERS, default=["godot3", "lit", "lit-half"], help="what to compare with")
    add("--zoom", type=float, default=1.0, help="1.5 draws the same view at 1920x1080, and 3 at 3840x2160")
    add("--passes", action="store_true", help="also time umbra2d's passes, in a run of their own")
    add("--frames", type=int, default=120, help="frames to time in a run")
    add("--seconds", type=float, default=1.5, help="a peer stops after this long, once it has three frames")
    add("--limit", type=float, default=20, help="a peer with no result after this many seconds is dropped from a scene")
    add("--out", type=Path, default=TARGET / "bench", help="the folder for scenes, runs, tables and the chart")
    add("--pictures", action="store_true", help="also save each renderer's frame 60")
    add("--binary", type=Path, help="time this umbra2d instead of building one")
    add("--bevy-binary", type=Path, help="time this build of the Bevy peers instead of building one")
    add("--report", type=Path, metavar="RUNS.jsonl", help="time nothing, and report these saved runs")
    options = parser.parse_args()
    if options.zoom != 1 and set(options.peers) & set(godot.ENGINES):
        parser.error("Godot is timed at --zoom 1 only; leave it out of --peers")
    return options


def build(options: argparse.Namespace) -> None:
    cargo = ["cargo", "build", "--release", "--locked"]
    if not options.binary:
        subprocess.run(cargo, cwd=ROOT, check=True)
    if set(options.peers) - set(godot.ENGINES) and not options.bevy_binary:
        folders = dict.fromkeys(["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"], str(CACHE / "target"))
        subprocess.run(cargo, cwd=HERE / "bevy", env=os.environ | folders, check=True)


def time_ours(name: str, scene: Path, options: argparse.Namespace) -> Table:
    binary = options.binary or TARGET / "release" / "umbra2d"
    flags = [*FLAGS[name], "--size", "x".join(str(round(side * options.zoom)) for side in workloads.VIEW)]
    if options.pictures:
        picture = scene.with_suffix(f".{name}.png")
        subprocess.run([binary, "render", scene, "--time", "1", "-o", picture, *flags], check=True)

    def bench(frames: int, *more: str) -> Table:
        return dict(json.loads(subprocess.check_output([binary, "bench", scene, f"--frames={frames}", *flags, *more])))

    # Only the main run is asked for a 99th percentile, so the others need fewer frames.
    fewer = max(options.frames // 4, 1)
    if name != OURS:
        return bench(fewer)
    passes = bench(fewer, "--passes")["passes_ms"] if options.passes else {}
    return bench(options.frames) | {f"{kind}_pass_ms": time for kind, time in passes.items()}


def time_peer(name: str, scene: Path, options: argparse.Namespace) -> Table | None:
    picture = str(scene.with_suffix(f".{name}.png")) if options.pictures else ""
    if name in godot.ENGINES:
        plan = {"frames": options.frames, "seconds": options.seconds, "png": picture}
        run = godot.measure(name, scene, CACHE, plan, options.limit)
    else:
        binary = options.bevy_binary or CACHE / "target/release/bevy-peers"
        command = [binary, name, scene, options.frames, options.seconds, picture]
        try:
            run = json.loads(subprocess.check_output([str(part) for part in command if part], timeout=options.limit))
        except subprocess.TimeoutExpired:
            run = None
    return run and run | {"median_ms": statistics.median(run["frame_ms"])}


def time_all(options: argparse.Namespace) -> Iterator[Table]:
    dropped = set()
    for seed in options.seeds:
        folder = options.out.resolve() / f"seed-{seed}"
        workloads.write(folder, seed, options.zoom)
        for scene in options.scenes:
            path = folder / f"{scene}.toml"
            ours = [OURS, FLOOR, SHADOWMASK] if scene in tables.BAKED_SCENES else [OURS, FLOOR]
            for name in ours + options.peers:
                if (name, scene) in dropped:
                    continue
                run = (time_ours if name in ours else time_peer)(name, path, options)
                if run is None:
                    dropped.add((name, scene))
                outcome = f"{run['median_ms']:.1f} ms" if run else "dropped"
                print(f"seed {seed}, {scene}, {name}: {outcome}", file=sys.stderr)
                yield {"seed": seed, "scene": scene, "renderer": name} | (run or {"dropped_after_s": options.limit})


def main() -> None:
    options = parse_arguments()
    options.out.mkdir(parents=True, exist_ok=True)
    runs = options.report or options.out / "runs.jsonl"
    if not options.report:
        build(options)
        with runs.open("w") as file:
            for run in time_all(options):
                print(json.dumps(run), file=file, flush=True)
    results = Results([json.loads(line) for line in runs.read_text().splitlines()])
    markdown = tables.markdown(results)
    (options.out / "tables.md").write_text(markdown)
    (options.out / "chart.svg").write_text(chart.svg(results))
    print(markdown)
    print(f"The runs are in {runs}; tables.md and chart.svg are in {options.out}", file=sys.stderr)


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
