// The pages beside the conversation: two logs and two editors.
import { button, el, fill } from "./dom.js";

const SIDES = { user: "You", ai: "Assistant" };
const PERSONA_FIELDS = { name: "Name", role: "Role", style: "Style", content: "About" };

function folded(cell) {
  if (typeof cell === "string") return cell;
  const more = el("div", { class: "sce-t-code sce-t-text" }, cell.more);
  return el("details", {}, el("summary", {}, cell.summary), more);
}

export function logTable(link, name, ifEmpty) {
  const page = el("div", { class: "sce-t-page", "data-log": name });
  const row = (tag) => (cells) => el("tr", {}, cells.map((cell) => el(tag, {}, folded(cell))));
  link.watch([name], () => {
    const [titles, ...rows] = link.get(name);
    if (!rows.length) fill(page, el("p", { class: "sce-t-soft" }, ifEmpty));
    else fill(page, el("table", {}, row("th")(titles), rows.map(row("td"))));
  });
  return page;
}

function personaForm(link, side) {
  const fields = Object.keys(PERSONA_FIELDS).map((name) =>
    name === "content" ? el("textarea", { name, rows: 3 }) : el("input", { name, type: "text" }),
  );
  const choice = el("select", {
    "aria-label": `${SIDES[side]}: persona`,
    onchange: () => link.command("activate_persona", { side, name: choice.value || null }),
  });
  const save = () => {
    const values = Object.fromEntries(fields.map((field) => [field.name, field.value]));
    link.command("save_persona", { side, ...values });
  };
  const remove = button(`remove-${side}`, "Remove", () =>
    link.command("remove_persona", { side, name: choice.value }),
  );
  let shown;
  link.watch(["personas"], () => {
    const { names, active } = link.get("personas")[side];
    // Saving one side must not undo what is being typed on the other.
    if (shown === JSON.stringify([names, active])) return;
    shown = JSON.stringify([names, active]);
    fill(choice, ["", ...names].map((value) => el("option", { value }, value || "None")));
    choice.value = active?.name ?? "";
    remove.disabled = !active;
    for (const field of fields) field.value = active?.[field.name] ?? "";
  });
  return el(
    "div",
    { class: "sce-t-form", "data-side": side },
    el("label", {}, el("b", {}, SIDES[side]), choice),
    fields.map((field) => el("label", {}, el("span", {}, PERSONA_FIELDS[field.name]), field)),
    el(
      "div",
      { class: "sce-t-row sce-t-end" },
      remove,
      button(`save-${side}`, "Save and use", save, { class: "sce-t-primary" }),
    ),
  );
}

export function personaEditor(link) {
  const forms = Object.keys(SIDES).map((side) => personaForm(link, side));
  return el("div", { class: "sce-t-page sce-t-pair" }, forms);
}

export function promptEditor(link) {
  const box = el("textarea", { rows: 10, "aria-label": "Prompt", class: "sce-t-code" });
  const hint = el("span", { class: "sce-t-soft" });
  const choice = el("select", { "aria-label": "Which prompt", onchange: () => show() });
  const save = () => link.command("save_prompt", { name: choice.value, text: box.value });
  const reset = button("reset-prompt", "Use the default", () =>
    link.command("reset_prompt", { name: choice.value }),
  );
  const show = () => {
    const { text, about, isEdited } = link.get("prompts")[choice.value];
    box.value = text;
    hint.textContent = about;
    reset.disabled = !isEdited;
  };
  choice.append(...Object.keys(link.get("prompts")).map((name) => el("option", {}, name)));
  link.watch(["prompts"], show);
  return el(
    "div",
    { class: "sce-t-page sce-t-form" },
    el("div", { class: "sce-t-row" }, choice, hint),
    box,
    el(
      "div",
      { class: "sce-t-row sce-t-end" },
      reset,
      button("save-prompt", "Save", save, { class: "sce-t-primary" }),
    ),
  );
}
