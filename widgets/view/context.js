// The ranked context, plain RAG's beside it, and the stages with their times.
import { checkbox } from "./controls.js";
import { button, el, fill } from "../page/dom.js";

const RAG_HINT = "The method hybrid: half BM25 and half cosine, with no spreading or re-ranking";

export function makeContext(link, root) {
  const [ours, theirs] = ["sce", "rag"].map((method) =>
    el("div", { class: "sce-list", "data-method": method }),
  );
  const lists = el("div", { class: "sce-lists" }, ours, theirs);
  const stages = el("div", { class: "sce-stages" });
  const comparison = checkbox(link, "beside_rag", "Beside plain RAG", RAG_HINT);
  link.watch(["_scene", "selected", "beside_rag", "hop"], () => {
    const { context, plain, stages: times } = link.get("_scene");
    const isBeside = Boolean(plain && link.get("beside_rag"));
    root.classList.toggle("sce-beside", isBeside);
    root.classList.toggle("sce-no-context", !context);
    comparison.hidden = !plain;
    theirs.hidden = !isBeside;
    fill(ours, context && passageList(link, "sce", context, isBeside));
    fill(theirs, isBeside && passageList(link, "rag", plain, true));
    fill(
      stages,
      times.map(([name, ms]) => el("span", {}, name, el("b", {}, `${ms.toFixed(1)} ms`))),
    );
  });
  return el(
    "div",
    { class: "sce-side" },
    el("div", { class: "sce-row sce-side-head" }, el("strong", {}, "Context"), comparison),
    lists,
    stages,
  );
}

function passageList(link, method, { passages, tokens }, isBeside) {
  const name = isBeside ? `${method === "sce" ? "SCE" : "Plain RAG"}: ` : "";
  return [
    el(
      "div",
      { class: "sce-soft" },
      `${name}${passages.length} passage${passages.length === 1 ? "" : "s"}, ${tokens} tokens`,
    ),
    ...passages.map((passage, i) => passageCard(link, method, passage, i + 1)),
  ];
}

function passageCard(link, method, passage, number) {
  const isSelected = link.get("selected") === passage.id;
  const isAhead = passage.hop > (link.get("hop") ?? Infinity);
  const isGold = link
    .get("_scene")
    .gold.some((need) => need.passages.some(({ id }) => id === passage.id));
  const parts = [
    el(
      "span",
      { class: "sce-card-head" },
      el("b", {}, `${number}. ${isGold ? "★ " : ""}${passage.label}`),
      el("span", { class: "sce-soft" }, passage.score.toFixed(2)),
    ),
    el(
      "span",
      { class: "sce-card-about" },
      el("span", { class: passage.hop ? "sce-tag sce-graph" : "sce-tag" }, passage.found),
      el("span", { class: "sce-tag sce-confidence", title: "Confidence" }, passage.confidence),
      passage.flags.map((flag) => el("span", { class: "sce-tag sce-flag" }, flag)),
      passage.onlyHere &&
        el(
          "span",
          { class: "sce-tag sce-only" },
          method === "sce" ? "RAG misses it" : "SCE drops it",
        ),
      passage.date && el("span", {}, passage.date),
      el("span", { class: "sce-source" }, passage.source),
    ),
    el("span", { class: "sce-card-text" }, passage.text),
  ];
  return button(
    `${method}:${passage.id}`,
    parts,
    () => link.set({ selected: isSelected ? null : passage.id }),
    {
      class: isAhead ? "sce-card sce-ahead" : "sce-card",
      "data-id": passage.id,
      "data-keep": true,
      "aria-pressed": String(isSelected),
    },
  );
}
