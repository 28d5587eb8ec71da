// The springs of one frame. Nodes glide to their places, which all come from the kernel.
import { el } from "../page/dom.js";
import { placeLabels, shortened } from "../page/labels.js";
import { SPRING_INKS } from "python";
import { onThemeChange, themeOf } from "../page/theme.js";

const GLIDE_MS = 220;
const NODE_RADIUS = 5.5;

export function makeSpringCanvas(link, root) {
  const canvas = el("canvas", { role: "img", "aria-label": "Nodes joined by springs" });
  let [request, from, shown, since, spots, hovered] = [0, [], [], 0, [], -1];
  const redraw = () => void (request ||= requestAnimationFrame(draw));

  function draw() {
    request = 0;
    const size = { width: canvas.clientWidth, height: canvas.clientHeight };
    if (!size.width) return;
    const { nodes, frames } = link.get("_film");
    const { places, springs } = frames[link.get("frame")];
    const share = Math.min(1, (performance.now() - since) / GLIDE_MS);
    shown = places.map((to, i) => to?.map((v, a) => v + (1 - share) * ((from[i]?.[a] ?? v) - v)));
    spots = shown.map(
      (place, i) =>
        place && {
          ...nodes[i],
          x: size.width / 2 + place[0] * (size.width / 2 - 30),
          y: size.height / 2 + place[1] * (size.height / 2 - 20),
          r: NODE_RADIUS,
        },
    );
    canvas.width = Math.round(size.width * devicePixelRatio);
    canvas.height = Math.round(size.height * devicePixelRatio);
    const [pen, theme] = [canvas.getContext("2d"), themeOf(root)];
    pen.scale(devicePixelRatio, devicePixelRatio);
    const focus = spots[hovered] ? hovered : -1;
    paintSprings(pen, theme, springs, spots, focus);
    paintNodes(pen, theme, size, [spots[focus], ...spots.filter((_, i) => i !== focus)]);
    SPRING_INKS[theme.name].forEach((ink, i) => root.style.setProperty(`--sce-spring-${i}`, ink));
    root.dataset.theme = theme.name;
    if (share < 1) redraw();
    else root.dataset.shown = link.get("frame");
  }

  function hover({ offsetX, offsetY }) {
    const found = spots.findIndex((s) => s && Math.hypot(s.x - offsetX, s.y - offsetY) < s.r + 3);
    if (found === hovered) return;
    hovered = found;
    canvas.title = spots[found]?.label ?? "";
    redraw();
  }

  canvas.addEventListener("pointermove", hover);
  link.watch(["_film"], () => (shown = []));
  link.watch(["_film", "frame"], () => {
    [from, since] = [shown, performance.now()];
    redraw();
  });
  const resizes = new ResizeObserver(redraw);
  resizes.observe(canvas);
  link.onClose(onThemeChange(redraw));
  link.onClose(() => (resizes.disconnect(), cancelAnimationFrame(request)));
  return el("div", { class: "sce-canvas" }, canvas);
}

function paintSprings(pen, theme, springs, spots, focus) {
  for (const [a, b, stiffness, kind] of springs) {
    pen.strokeStyle = SPRING_INKS[theme.name][kind];
    pen.lineWidth = 0.5 + 3 * stiffness;
    pen.globalAlpha = focus < 0 ? 0.35 + 0.4 * stiffness : a === focus || b === focus ? 1 : 0.08;
    pen.beginPath();
    pen.moveTo(spots[a].x, spots[a].y);
    pen.lineTo(spots[b].x, spots[b].y);
    pen.stroke();
  }
  pen.globalAlpha = 1;
}

function paintNodes(pen, theme, size, inOrder) {
  const spots = inOrder.filter(Boolean);
  Object.assign(pen, { strokeStyle: theme.paper, lineWidth: 1.5, lineJoin: "round" });
  for (const { x, y, r, colour } of spots) {
    pen.beginPath();
    pen.arc(x, y, r, 0, 2 * Math.PI);
    pen.fillStyle = colour;
    pen.fill();
    pen.stroke();
  }
  const wishes = spots.map((spot) => ({
    ...spot,
    r: spot.r - 2,
    texts: [shortened(spot.label, 22), shortened(spot.label, 12)],
    font: `11px ${theme.font}`,
    height: 12,
  }));
  const labels = placeLabels(pen, wishes, { spots, size, scene: { lines: [] } });
  Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineWidth: 3 });
  pen.fillStyle = theme.ink;
  for (const { text, left, top, width, height } of labels) {
    pen.strokeText(text, left + width / 2, top + height / 2);
    pen.fillText(text, left + width / 2, top + height / 2);
  }
}
