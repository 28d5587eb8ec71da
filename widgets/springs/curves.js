// Small charts over time beside the springs, with the frame that is shown marked.
import { el, fill } from "../page/dom.js";

export function makeCurves(link) {
  const element = el("div", { class: "sce-curves" });
  link.watch(["_film", "frame"], () => {
    const film = link.get("_film");
    fill(
      element,
      film.series.map((series) => curveOf(film, series, link.get("frame"))),
    );
  });
  return element;
}

function curveOf({ days, unit }, { title, values, texts, top, topText }, frame) {
  const across = (i) => (days[i] - days[0]) / (days.at(-1) - days[0] || 1);
  const outline = values.map((value, i) =>
    value === null ? "" : `${values[i - 1] == null ? "M" : "L"}${across(i)},${1 - value / top}`,
  );
  const chart = svgPart("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none" });
  chart.append(
    svgPart("path", { d: outline.join("") }),
    svgPart("path", { d: `M${across(frame)},0V1`, class: "sce-now" }),
  );
  const span = `${unit}s ${+days[0].toFixed(1)}–${+days.at(-1).toFixed(1)}`;
  return el(
    "div",
    { class: "sce-curve" },
    el("div", {}, title, el("b", {}, texts[frame])),
    chart,
    el("div", {}, el("small", {}, span), el("small", {}, `peak ${topText}`)),
  );
}

function svgPart(tag, attributes) {
  const part = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) part.setAttribute(name, value);
  return part;
}
