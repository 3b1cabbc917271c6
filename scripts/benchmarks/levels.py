"""Time from registration to each vector level on one tree, and a plot of given scores against those times."""

import argparse
import math
import time
from html import escape
from pathlib import Path

from scripts.benchmarks import peers
from scripts.benchmarks.harness import daemon_in, heading, index, row, scratch

LEVELS = ("none", "files", "symbols")
WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 680, 320, 64, 660, 20, 272
OURS, THEIRS, GRID = "#0b62c4", "#b4540a", "#dde1e6"


def seconds_to_each_level(tree: Path) -> list[float]:
    with scratch() as home, daemon_in(home, embedder="local", embed_level=LEVELS[-1]) as daemon:
        start = time.perf_counter()
        project = index(daemon, tree)
        reached = [time.perf_counter() - start]
        while len(reached) < len(LEVELS):
            vectors = daemon.call("get_index_status", project_id=project, limit=1)["vectors"]
            assert vectors["state"] != "failed", vectors
            reached += [time.perf_counter() - start] * (LEVELS.index(vectors["level"]) + 1 - len(reached))
            time.sleep(0.2)
    return reached


def plot(ours: dict[str, tuple[float, float]], theirs: dict[str, tuple[float, float]]) -> str:
    """Each point is seconds and a score. A score holds from its moment on, so the lines are steps."""
    times, scores = zip(*ours.values(), *theirs.values(), strict=True)
    first, last = math.floor(math.log10(min(times))), math.ceil(math.log10(max(times) * 2))
    low, high = math.floor(min(scores) * 50 - 0.3), math.ceil(max(scores) * 50 + 0.3)

    def x(seconds: float) -> int:
        return round(LEFT + (RIGHT - LEFT) * (math.log10(seconds) - first) / (last - first))

    def y(score: float) -> int:
        return round(BOTTOM - (BOTTOM - TOP) * (score * 50 - low) / (high - low))

    def text(left: int, top: int, words: str, anchor: str = "middle", colour: str = "#444") -> str:
        return f'<text x="{left}" y="{top}" text-anchor="{anchor}" fill="{colour}">{escape(words)}</text>'

    parts = [f'<rect width="{WIDTH}" height="{HEIGHT}" fill="#fff"/>']
    for score in (step / 50 for step in range(low, high + 1)):
        parts += [f'<path d="M{LEFT} {y(score)}H{RIGHT}" stroke="{GRID}"/>']
        parts += [text(LEFT - 8, y(score) + 4, f"{score:.2f}", "end")]
    parts += [text(x(10**power), BOTTOM + 18, f"{10**power:g}") for power in range(first, last + 1)]
    parts += [text((LEFT + RIGHT) // 2, HEIGHT - 8, "Seconds since registration")]
    parts += [f'<g transform="rotate(-90)">{text(-(TOP + BOTTOM) // 2, 16, "NDCG@10")}</g>']
    for colour, points in ((OURS, ours), *((THEIRS, {label: point}) for label, point in theirs.items())):
        start, *rest = points.values()
        steps = "".join(f"H{x(seconds)}V{y(score)}" for seconds, score in rest)
        parts += [f'<path d="M{x(start[0])} {y(start[1])}{steps}H{RIGHT}" fill="none" stroke="{colour}"/>']
        for label, (seconds, score) in points.items():
            parts += [f'<circle cx="{x(seconds)}" cy="{y(score)}" r="4" fill="{colour}"/>']
            parts += [text(x(seconds) - 4, y(score) - 9, label, "start", colour)]
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" style="font:13px sans-serif">'
    return "\n".join([opening, *parts, "</svg>\n"])


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path)
    parser.add_argument("--scores", nargs=len(LEVELS), type=float, required=True, help=", ".join(LEVELS))
    parser.add_argument("--semble", nargs=2, type=float, required=True, help="its scores without and with vectors")
    parser.add_argument("--plot", type=Path, required=True)
    options = parser.parse_args(arguments)

    tree = options.tree.resolve()
    names = ("Code Context, words", "file vectors", "symbol vectors")
    ours = dict(zip(names, zip(seconds_to_each_level(tree), options.scores, strict=True), strict=True))
    peers.install()
    ready = peers.semble(tree).seconds
    theirs = {"semble without vectors": (ready, options.semble[0]), "semble, as published": (ready, options.semble[1])}
    options.plot.write_text(plot(ours, theirs))
    heading("", "Seconds", "Score")
    for label, (seconds, score) in (ours | theirs).items():
        row(label, f"{seconds:.1f}", score)
