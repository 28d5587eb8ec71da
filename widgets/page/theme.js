// Colours and shapes, for the light and the dark theme.
import { LEARNED_INKS, RAMPS, SHAPES } from "python";

const THEME_INKS = {
  light: {
    ink: "#1f2430",
    soft: "#5d6779",
    faint: "#b3bac7",
    group: "#0b7f7f",
    bubble: "#c3e5e5",
    accent: "#1565d8",
  },
  dark: {
    ink: "#eef0f4",
    soft: "#a5aebd",
    faint: "#596171",
    group: "#55cfcf",
    bubble: "#1f5558",
    accent: "#6cb2ff",
  },
};

export function themeOf(root) {
  const paper = getComputedStyle(root).backgroundColor;
  const [red, green, blue] = paper.match(/[\d.]+/g)?.map(Number) ?? [255, 255, 255];
  const name = 0.3 * red + 0.6 * green + 0.1 * blue < 128 ? "dark" : "light";
  return {
    name,
    paper,
    ramp: RAMPS[name],
    font: getComputedStyle(root).fontFamily,
    ...THEME_INKS[name],
    ...LEARNED_INKS[name],
  };
}

// JupyterLab and VS Code mark the body when the theme changes; its styles may load later,
// which the removal of a splash screen then shows. Returns a function that stops listening.
export function onThemeChange(listener) {
  const observer = new MutationObserver(listener);
  observer.observe(document.body, { attributes: true, childList: true });
  return () => observer.disconnect();
}

export function energyColour(theme, energy) {
  const place = Math.min(Math.max(energy, 0), 1) * (theme.ramp.length - 1);
  const low = Math.min(Math.floor(place), theme.ramp.length - 2);
  const channel = (stop, at) => parseInt(theme.ramp[stop].slice(at, at + 2), 16);
  const mixed = [1, 3, 5].map(
    (at) => channel(low, at) + (channel(low + 1, at) - channel(low, at)) * (place - low),
  );
  return `rgb(${mixed.map(Math.round)})`;
}

export function traceShape(pen, shape, x, y, radius) {
  const [corners, turn] = SHAPES[shape];
  pen.beginPath();
  if (!corners) pen.arc(x, y, radius, 0, 2 * Math.PI);
  for (let i = 0; i < corners; i++) {
    const angle = ((turn + (360 * i) / corners) * Math.PI) / 180;
    pen.lineTo(x + 1.25 * radius * Math.sin(angle), y - 1.25 * radius * Math.cos(angle));
  }
  pen.closePath();
}
