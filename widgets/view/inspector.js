// The selected node: why or why not, and the actions on it.
import { SLIDER_NAMES } from "./controls.js";
import { button, el, fill, toggled } from "../page/dom.js";
import { makeEditor } from "./editor.js";
import { markButtons } from "./marking.js";
import { timelineOf } from "./timeline.js";

export function makeInspector(link) {
  const reading = el("div", { class: "sce-reading", "aria-live": "polite" });
  const element = el("div", { class: "sce-inspector" }, reading, makeEditor(link));
  let shown = null;
  link.watch(["_scene"], () => element.classList.toggle("sce-stale", !link.get("_scene").isSettled));
  link.watch(["_detail", "expanded", "focus", "_scene"], () => {
    const detail = link.get("_detail");
    const state = JSON.stringify([
      detail,
      link.get("expanded"),
      link.get("focus"),
      !link.get("_scene").context,
      link.get("_scene").gold,
    ]);
    if (state !== shown) fill(reading, detail.id ? account(link, detail) : hint(link));
    shown = state;
  });
  return element;
}

function hint(link) {
  const text = link.get("_scene").context
    ? "Click a passage to light its path and read why. Click any other node, or find one, to read why not."
    : "Click a node to inspect it.";
  return el("span", { class: "sce-soft" }, text);
}

function account(link, detail) {
  const { id } = detail;
  const toggle = (name, on, off) =>
    button(name, link.get(name).includes(id) ? off : on, () =>
      link.set({ [name]: toggled(link.get(name), id) }),
    );
  const isNode = !detail.members;
  return [
    el(
      "div",
      { class: "sce-row" },
      el("strong", {}, detail.label),
      el(
        "span",
        { class: "sce-soft sce-grow" },
        [detail.kind, detail.source].filter(Boolean).join(" · "),
      ),
      detail.isStored && !detail.isVersion && markButtons(link, id),
      isNode && button("pulse", "Send a pulse", () => link.command("pulse", { id })),
      toggle("expanded", "Expand", "Collapse"),
      isNode && toggle("focus", "Focus", "Unfocus"),
    ),
    detail.text && el("p", { class: "sce-text" }, detail.text),
    detail.facts?.length > 0 &&
      el(
        "div",
        { class: "sce-facts" },
        detail.facts.map(([name, value]) => el("span", {}, name, el("b", {}, value))),
      ),
    detail.timeline?.length > 0 && timelineOf(link, detail),
    detail.members &&
      el(
        "div",
        { class: "sce-chips" },
        detail.members.map((member) =>
          button(`member:${member.id}`, member.label, () => link.set({ selected: member.id }), {
            class: "sce-chip",
          }),
        ),
      ),
    detail.reason &&
      el("p", { class: "sce-reason" }, el("b", {}, `${detail.heading}: `), detail.reason),
    "remedy" in detail && remedy(link, detail.remedy),
    detail.factors?.length > 0 &&
      el(
        "div",
        { class: "sce-factors" },
        detail.factors.map(([name, value]) =>
          el(
            "span",
            {},
            name.replace("_", " "),
            el("b", {}, Number.isInteger(value) ? value : value.toFixed(2)),
          ),
        ),
      ),
  ];
}

function remedy(link, changes) {
  if (!changes)
    return el("p", { class: "sce-soft" }, "No slider setting was found that brings it in.");
  const moves = Object.entries(changes).map(([name, value]) => `${SLIDER_NAMES[name]} ${value}`);
  return el(
    "p",
    { class: "sce-row" },
    `A re-run shows that it comes in with ${moves.join(" and ")}.`,
    button("remedy", "Apply", () => link.set(changes), { class: "sce-primary" }),
  );
}
