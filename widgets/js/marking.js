// Marking passages as relevant, and the list of what the question needs.
import { onEnter } from "./controls.js";
import { button, el, fill } from "./dom.js";

export function makeGoldList(link) {
  const needs = el("div", { class: "sce-chips" });
  const count = el("span", { class: "sce-soft sce-grow" });
  const save = () => link.command("save_benchmark", { path: path.value });
  const path = el("input", {
    type: "text",
    value: "questions.jsonl",
    size: 16,
    "data-name": "benchmark-path",
    "aria-label": "File for the marked questions",
    onkeydown: onEnter(save),
  });
  const element = el(
    "div",
    { class: "sce-row sce-gold" },
    el("strong", {}, "★ Needed"),
    needs,
    count,
    path,
    button("save-benchmark", "Save questions", save),
  );
  link.watch(["scene"], () => {
    const { gold, markedQuestions } = link.get("scene");
    element.hidden = !markedQuestions;
    count.textContent = `${gold.filter((need) => need.isFound).length} of ${gold.length} in the context`;
    fill(
      needs,
      gold.map(({ passages, isFound }) =>
        button(
          `gold:${passages[0].id}`,
          `${isFound ? "✓" : "✗"} ${passages.map((passage) => passage.label).join(" or ")}`,
          () => link.set({ selected: passages[0].id }),
          { class: isFound ? "sce-chip" : "sce-chip sce-danger" },
        ),
      ),
    );
  });
  link.onMessage(({ saved }) => (count.textContent = `Saved to ${saved}`));
  return element;
}

// Text that is highlighted in the inspector becomes the quote.
export function markButtons(link, id) {
  const { gold, plain } = link.get("scene");
  if (!plain) return [];
  if (gold.some((need) => need.passages.some((passage) => passage.id === id))) {
    return [button("unmark", "★ Unmark", () => link.command("unmark", { id }))];
  }
  const mark = (instead_of) => (event) => {
    const text = event.target.closest(".sce-reading").querySelector(".sce-text");
    const selection = getSelection();
    const isQuoting = text?.contains(selection.anchorNode) && text.contains(selection.focusNode);
    link.command("mark", {
      id,
      instead_of,
      quote: (isQuoting && selection.toString().trim()) || null,
    });
  };
  const keepSelection = { onmousedown: (event) => event.preventDefault() };
  const last = gold.at(-1)?.passages[0];
  return [
    button("mark", "☆ Mark as needed", mark(null), {
      ...keepSelection,
      title: "Highlight part of the text first to quote only that",
    }),
    last &&
      button("mark-instead", "☆ Either will do", mark(last.id), {
        ...keepSelection,
        title: `This would do instead of “${last.label}”`,
      }),
  ];
}
