"""What a page has besides text: ruled lines, pictures and figures."""

import ctypes
import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

_DEEPEST_FORM = 8
_THICKEST_RULE = 3
_MOST_SEGMENTS = 500
# More than this many lines on a page are a drawing.
_MOST_RULES = 4000
_FEWEST_IN_FIGURE = 5

Box = tuple[float, float, float, float]


class Rule(NamedTuple):
    """A line that lies `at` a height and runs across the page, or at a width and runs down."""

    at: float
    start: float
    end: float


def turned(box: Box, turns: int) -> Box:
    """A box in the file's terms as left, top, right and bottom, for text with so many turns."""
    x0, y0, x1, y1 = box
    if turns % 2:
        return (y0, x0, y1, x1) if turns == 1 else (-y1, -x1, -y0, -x0)
    return (-x1, y0, -x0, y1) if turns == 2 else (x0, -y1, x1, -y0)


def area(box: Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


class Drawings:
    """`pictures` are their areas, and `labels` the addresses of the texts within figures."""

    def __init__(self, page: Any) -> None:
        self.pictures: list[float] = []
        self.labels: set[bytes] = set()
        self._lines: list[Box] = []
        self._area = area(page.get_bbox())
        self._look_in(page.raw, None, 0)

    def _look_in(self, holder: Any, outer: Any, depth: int) -> tuple[list[bytes], int]:
        """The texts of a page or a form, and how many other things it holds."""
        from pypdfium2 import PdfMatrix, raw

        count = (raw.FPDFFormObj_CountObjects if depth else raw.FPDFPage_CountObjects)(holder)
        get = raw.FPDFFormObj_GetObject if depth else raw.FPDFPage_GetObject
        edges, matrix, texts = [ctypes.c_float() for _ in range(4)], raw.FS_MATRIX(), []
        for index in range(count):
            kind = raw.FPDFPageObj_GetType(drawn := get(holder, index))
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                texts.append(bytes(drawn))
                continue
            if not raw.FPDFPageObj_GetBounds(drawn, *edges):
                continue
            x0, y0, x1, y1 = (edge.value for edge in edges)
            x0, y0, x1, y1 = box = outer.on_rect(x0, y0, x1, y1) if outer else (x0, y0, x1, y1)
            if min(x1 - x0, y1 - y0) <= _THICKEST_RULE:
                self._lines.append(box)
            elif kind == raw.FPDF_PAGEOBJ_IMAGE:
                self.pictures.append(area(box))
            elif raw.FPDFPageObj_GetMatrix(drawn, matrix):
                inner = PdfMatrix.from_raw(matrix).multiply(outer or PdfMatrix())
                if kind == raw.FPDF_PAGEOBJ_PATH and len(self._lines) <= _MOST_RULES:
                    self._lines += _strokes(drawn, inner)
                elif kind == raw.FPDF_PAGEOBJ_FORM and depth < _DEEPEST_FORM:
                    labels, shapes = self._look_in(drawn, inner, depth + 1)
                    if shapes >= _FEWEST_IN_FIGURE and area(box) < self._area / 2:
                        self.labels.update(labels)
        return texts, count - len(texts)

    def rules(self, turns: int, top: float) -> tuple[list[Rule], list[Rule]]:
        """Those across and those down, sorted."""
        across: list[Rule] = []
        down: list[Rule] = []
        for line in self._lines if len(self._lines) <= _MOST_RULES else ():
            x0, y0, x1, y1 = turned(line, turns)
            if not math.isfinite(x0 + y0 + x1 + y1):
                continue
            if x1 - x0 > max(y1 - y0, 2):
                across.append(Rule(round((y0 + y1) / 2 - top), x0, x1))
            elif y1 - y0 > _THICKEST_RULE:
                down.append(Rule(round((x0 + x1) / 2), y0 - top, y1 - top))
        return _joined(across), _joined(down)


def _strokes(path: Any, matrix: Any) -> Iterator[Box]:
    from pypdfium2 import raw

    fill, is_stroked, x, y = ctypes.c_int(), ctypes.c_int(), ctypes.c_float(), ctypes.c_float()
    raw.FPDFPath_GetDrawMode(path, fill, is_stroked)
    if not is_stroked.value or (count := raw.FPDFPath_CountSegments(path)) > _MOST_SEGMENTS:
        return
    points = []
    for index in range(count):
        raw.FPDFPathSegment_GetPoint(segment := raw.FPDFPath_GetPathSegment(path, index), x, y)
        points.append((*matrix.on_point(x.value, y.value), raw.FPDFPathSegment_GetType(segment)))
    for (x0, y0, _), (x1, y1, kind) in pairwise(points):
        if kind == raw.FPDF_SEGMENT_LINETO and min(abs(x1 - x0), abs(y1 - y0)) < 1:
            yield min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)


def _joined(rules: list[Rule]) -> list[Rule]:
    """A rule is often drawn cell by cell."""
    joined: list[Rule] = []
    for rule in sorted(rules):
        if joined and joined[-1].at == rule.at and rule.start <= joined[-1].end + _THICKEST_RULE:
            joined[-1] = joined[-1]._replace(end=max(rule.end, joined[-1].end))
        else:
            joined.append(rule)
    return joined
