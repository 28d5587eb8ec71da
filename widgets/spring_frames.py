"""A history of springs as plain data to draw: every frame, in one projection."""

from collections import Counter
from typing import Any

import numpy as np
import polars as pl

from workbench.dynamics.bonds import TIMESCALES
from workbench.learning.springs import SpringHistory, Springs
from workbench.widgets.layout import Points

Film = dict[str, Any]

MOST_NODES = 80
# By the trace that holds most of a link's stiffness. The last is a pair that is not yet a link.
SPRING_INKS = {
    "light": ["#f0a63a", "#c0609c", "#39456b", "#b3bac7"],
    "dark": ["#c98a2e", "#d083b4", "#c5d0f0", "#596171"],
}
SPRING_NAMES = [*TIMESCALES, "not yet a link"]
_TOPIC_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#56b4e9", "#8f63d2", "#b5a400", "#cc79a7")
_NO_TOPIC = "#7a8394"
_SERIES = {
    "energy": ("Energy", "{:.1f}"),
    "links": ("Links", "{:,}"),
    "sigma": ("Small-world index", "{:.1f}"),
    "connected": ("In the largest piece", "{:.0%}"),
}
# Springs pull everything towards the middle, so one lens magnifies it in every frame.
_LENS = 1.7


def film_of(history: SpringHistory, max_nodes: int) -> Film:
    labels = {i: name for s in history.snapshots for i, name in s.nodes["id", "label"].rows()}
    pull: Counter[str] = Counter()
    for snapshot in history.snapshots:
        for source, target, stiffness in snapshot.bonds["source", "target", "stiffness"].rows():
            pull.update({source: stiffness, target: stiffness})
    ids = sorted(sorted(labels, key=lambda i: (-round(pull[i], 9), i))[:max_nodes])
    number = {node_id: n for n, node_id in enumerate(ids)}
    topics = list(dict.fromkeys(topic for i, topic in history.topics.items() if i in number))
    colours = dict(zip(topics, _TOPIC_COLOURS, strict=False))
    plane = _plane(history, ids)
    notes = [] if labels else ["Nothing was learned yet. Take snapshots after memory.learn(...)."]
    if len(ids) < len(labels):
        notes.append(f"Showing the {len(ids)} most tightly bound of {len(labels):,} nodes.")
    if len(colours) < len(topics):
        notes.append(f"Topics after the first {len(colours)} are grey.")
    return {
        "nodes": [
            {
                "id": i,
                "label": labels[i],
                "colour": colours.get(history.topics.get(i, ""), _NO_TOPIC),
            }
            for i in ids
        ],
        "topics": list(colours.items()),
        "days": list(history.days),
        "unit": history.unit,
        "frames": [_frame(snapshot, number, plane) for snapshot in history.snapshots],
        "series": [_series(history.charted[name], *style) for name, style in _SERIES.items()],
        "note": " ".join(notes),
    }


def _plane(history: SpringHistory, ids: list[str]) -> Points:
    """The two directions in which the topics, or else the nodes, differ most when tightest."""
    tightest = max(history.snapshots, key=lambda s: s.bonds["stiffness"].sum())
    nodes = tightest.nodes.filter(pl.col("id").is_in(ids))
    topic = pl.Series("topic", [history.topics.get(i) for i in nodes["id"]], pl.String)
    by_topic = nodes.with_columns(topic).drop_nulls("topic").group_by("topic", maintain_order=True)
    centres = by_topic.agg(pl.col("x", "y", "z").mean())
    points = (centres if centres.height >= 3 else nodes)["x", "y", "z"].to_numpy()
    if len(points) < 3:
        return np.eye(3)[:, :2]
    axes = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)[2][:2]
    # The sign of an axis is up to the linear algebra library.
    plane: Points = axes.T * np.sign(axes[[0, 1], np.abs(axes).argmax(axis=1)])
    return plane


def _frame(springs: Springs, number: dict[str, int], plane: Points) -> dict[str, Any]:
    nodes = springs.nodes.filter(pl.col("id").is_in(list(number)))
    flat = nodes["x", "y", "z"].to_numpy().reshape(-1, 3) @ plane
    reach = np.maximum(np.linalg.norm(flat, axis=1, keepdims=True), 1e-9)
    seen = flat / reach * np.tanh(_LENS * reach) / np.tanh(_LENS)
    places = dict(zip(nodes["id"], seen.round(3).tolist(), strict=True))
    bonds = springs.bonds.select("source", "target", "stiffness", "is_link", *TIMESCALES).rows()
    lines = [
        [number[a], number[b], round(k, 2), traces.index(max(traces)) if is_link else len(traces)]
        for a, b, k, is_link, *traces in bonds
        if a in number and b in number
    ]
    return {"places": [places.get(i) for i in number], "springs": sorted(lines, key=lambda s: s[2])}


def _series(values: pl.Series, title: str, style: str) -> dict[str, Any]:
    known = values.drop_nulls().to_list()
    return {
        "title": title,
        "values": [None if value is None else round(value, 3) for value in values],
        "texts": ["none" if value is None else style.format(value) for value in values],
        "top": max(known, default=0) or 1,
        "topText": style.format(max(known, default=0)),
    }
