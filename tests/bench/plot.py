"""Draws cost against the number of pawns as SVG, with both axes logarithmic."""

import math

WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 720, 400, 70, 150, 44, 52
COLOURS = {"Jolt": "#c2410c", "gait": "#1d4ed8", "gait, 2 threads": "#0f766e"}


def text(x, y, words, anchor="middle", colour="#333"):
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" fill="{colour}">{words}</text>'


def draw(series):
    """`series` maps each name to a map from pawns to nanoseconds."""
    counts = sorted({count for points in series.values() for count in points})
    costs = [cost for points in series.values() for cost in points.values()]
    low, high = math.floor(math.log10(min(costs))), math.ceil(math.log10(max(costs)))

    def x_of(count):
        return LEFT + 24 + (WIDTH - LEFT - RIGHT - 48) * math.log(count / counts[0]) / math.log(counts[-1] / counts[0])

    def y_of(cost):
        return HEIGHT - BOTTOM - (HEIGHT - TOP - BOTTOM) * (math.log10(cost) - low) / (high - low)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif" font-size="13">',
        f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>',
        text(LEFT, 24, "Nanoseconds per pawn and tick: colliding pawns on open terrain", "start"),
        text((LEFT + WIDTH - RIGHT) / 2, HEIGHT - 10, "pawns"),
    ]
    for cost in (10**power for power in range(low, high + 1)):
        parts.append(f'<path d="M{LEFT} {y_of(cost):.1f}H{WIDTH - RIGHT}" stroke="#ddd"/>')
        parts.append(text(LEFT - 8, y_of(cost) + 4, f"{cost:,}", "end"))
    parts += [text(x_of(count), HEIGHT - BOTTOM + 20, f"{count:,}") for count in counts]
    for name, points in series.items():
        colour, places = COLOURS[name], [(x_of(count), y_of(cost), cost) for count, cost in sorted(points.items())]
        line = " ".join(f"{x:.1f},{y:.1f}" for x, y, _ in places)
        parts.append(f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>')
        for x, y, cost in places:
            parts.append(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3.5" fill="{colour}"/>')
            parts.append(text(x, y + (19 if "threads" in name else -9), f"{cost:,.0f}", colour=colour))
        parts.append(text(WIDTH - RIGHT + 8, places[-1][1] + 4, name, "start", colour))
    return "\n".join(parts + ["</svg>\n"])
