"""The frame times as an SVG bar chart. It brings its own background, so it reads on any page."""

from html import escape
from statistics import geometric_mean

from results import FLOOR, FULL_RESOLUTION, OURS, PEERS, TITLES, Results, figure

WIDTH, MARGIN, ROW = 820, 24, 20
BARS_X, BARS_WIDTH = 270, 380
BACKGROUND, INK, FAINT, OUR_BAR, PEER_BAR = "#14161f", "#eceef4", "#a3a9bb", "#ffb547", "#5d6780"


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y}" {style}>{escape(words)}</text>'


def group(results: Results, scene: str, top: int) -> list[str]:
    """One row for each renderer. The slowest fills the width."""
    times = {name: ms for name in results.renderers if name != FLOOR and (ms := results.typical(scene, name))}
    rows = []
    for row, (name, ms) in enumerate(times.items()):
        y, width = top + row * ROW, BARS_WIDTH * ms / max(times.values())
        label, ink, bar = f"{figure(ms)} ms", FAINT, PEER_BAR
        if name not in PEERS:
            ink = bar = OUR_BAR
            if ratios := results.ratios(scene, FULL_RESOLUTION, name):
                label += f", {geometric_mean(ratios):.1f}x the speed of the fastest full-resolution peer"
        rows.append(
            (text(MARGIN, y, scene, 'font-weight="600"') if row == 0 else "")
            + text(BARS_X - 10, y, TITLES[name], f'text-anchor="end" fill="{ink}"')
            + f'<rect x="{BARS_X}" y="{y - 11}" width="{width:.1f}" height="14" rx="2" fill="{bar}"/>'
            + text(BARS_X + width + 8, y, label, f'fill="{ink}"')
        )
    return rows


def svg(results: Results) -> str:
    title = f"Frame time with soft shadows at {results.size}"
    adapter = next(run["adapter"] for run in results.runs if run["renderer"] == OURS)
    lines = [
        text(MARGIN, 36, title, 'font-size="17" font-weight="600"'),
        text(MARGIN, 57, f"Shorter is better; each scene has its own scale. On {adapter}.", f'fill="{FAINT}"'),
    ]
    top = 92
    for scene in results.scenes:
        rows = group(results, scene, top)
        lines += rows
        top += len(rows) * ROW + 14
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{top}" viewBox="0 0 {WIDTH} {top}"',
            f'  font-family="system-ui, sans-serif" font-size="13" fill="{INK}" role="img">',
            f"<title>{title}</title>",
            f'<rect width="{WIDTH}" height="{top}" rx="10" fill="{BACKGROUND}"/>',
            *lines,
            "</svg>\n",
        ]
    )
