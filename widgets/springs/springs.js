// Springs under a time slider. Every frame is a snapshot that the kernel took.
import { makeCurves } from "./curves.js";
import { button, el, fill } from "../page/dom.js";
import { widget } from "../page/page.js";
import { SPRING_NAMES } from "python";
import { makeSpringCanvas } from "./canvas.js";

const MS_PER_FRAME = 280;

function timeControls(link) {
  const last = () => link.get("_film").days.length - 1;
  const slider = el("input", {
    type: "range",
    min: 0,
    "data-name": "time",
    "aria-label": "Time",
    oninput: () => link.set({ frame: slider.valueAsNumber, playing: false }),
  });
  const play = button("play", "", () => link.set({ playing: !link.get("playing") }), {
    class: "sce-play",
  });
  const output = el("output", { "aria-live": "off" });
  const goTo = (frame) => link.set({ frame: Math.min(frame, last()), playing: frame < last() });
  let timer;
  link.watch(["playing"], () => {
    clearInterval(timer);
    play.textContent = link.get("playing") ? "Pause" : "Play";
    if (!link.get("playing")) return;
    timer = setInterval(() => goTo(link.get("frame") + 1), MS_PER_FRAME);
    if (link.get("frame") === last()) goTo(0);
  });
  link.watch(["_film", "frame"], () => {
    const { days, unit } = link.get("_film");
    Object.assign(slider, { max: last(), value: link.get("frame") });
    output.textContent = `${unit} ${+days[link.get("frame")].toFixed(2)}`;
    slider.setAttribute("aria-valuetext", output.textContent);
  });
  link.onClose(() => clearInterval(timer));
  return el("div", { class: "sce-controls" }, play, slider, output);
}

function springLegend(link) {
  const element = el("div", { class: "sce-under" });
  const key = (name, colour, kind) =>
    el("span", {}, el("i", { class: kind, style: `background: ${colour}` }), name);
  link.watch(["_film"], () => {
    const { topics, note } = link.get("_film");
    fill(
      element,
      el(
        "div",
        { class: "sce-legend" },
        topics.map(([name, colour]) => key(name, colour)),
      ),
      el(
        "div",
        { class: "sce-legend" },
        el("span", {}, "Thicker is stiffer. Mostly fades in a"),
        SPRING_NAMES.map((name, i) => key(name, `var(--sce-spring-${i})`, "sce-key-spring")),
      ),
      note && el("div", { class: "sce-notes" }, note),
    );
  });
  return element;
}

function build(link) {
  const root = el("div", { class: "sce-view sce-springs" });
  root.append(
    timeControls(link),
    el("div", { class: "sce-film" }, makeSpringCanvas(link, root), makeCurves(link)),
    springLegend(link),
  );
  return root;
}

export default widget(build);
