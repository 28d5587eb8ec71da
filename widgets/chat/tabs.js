// The pages beside the conversation: two logs and two editors.
import { button, el, fill } from "../page/dom.js";
import { confirmation, makeForm } from "../page/forms.js";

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
  const field = (name) =>
    name === "content" ? el("textarea", { name, rows: 3 }) : el("input", { name, type: "text" });
  const fields = Object.fromEntries(Object.keys(PERSONA_FIELDS).map((name) => [name, field(name)]));
  const active = () => link.get("personas")[side].active;
  const goTo = (name) => link.command("activate_persona", { side, name: name || null });
  const store = (changes, seen) =>
    link.command("save_persona", { side, was: active()?.name, seen, ...changes });
  const form = makeForm(link, `persona-${side}`, fields, { store, goTo });
  const choice = el("select", {
    "aria-label": `${SIDES[side]}: persona`,
    onchange: () => goTo(choice.value),
  });
  const remove = confirmation(`remove-${side}`, "Remove…", () => {
    const { name } = active();
    const erase = async () =>
      (await link.command("remove_persona", { side, name })) || form.discard(name);
    return [`Erase the persona “${name}”?`, "Erase it for good", erase];
  });
  link.watch(["personas"], () => {
    const { names } = link.get("personas")[side];
    fill(choice, ["", ...names].map((value) => el("option", { value }, value || "None")));
    choice.value = active()?.name ?? "";
    remove.opener.disabled = !active();
    remove.close();
    form.show(choice.value, choice.value || "a new persona", active() ?? {});
  });
  return el(
    "div",
    { class: "sce-t-form", "data-side": side },
    el("label", {}, el("b", {}, SIDES[side]), choice),
    Object.entries(fields).map(([name, input]) =>
      el("label", {}, el("span", {}, PERSONA_FIELDS[name]), input),
    ),
    el(
      "div",
      { class: "sce-t-row" },
      form.status,
      remove.opener,
      button(`save-${side}`, "Save and use", () => form.save(), { class: "sce-t-primary" }),
    ),
    [remove.box, form.conflict, form.others],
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
  const store = (changes, seen) =>
    link.command("save_prompt", { name: choice.value, ...changes, seen });
  const goTo = (name) => ((choice.value = name), show());
  const form = makeForm(link, "prompt", { text: box }, { store, goTo });
  const reset = confirmation("reset-prompt", "Use the default…", () => {
    const name = choice.value;
    const erase = async () => (await link.command("reset_prompt", { name })) || form.discard(name);
    return [`Erase your “${name}” prompt, and use the default?`, "Erase it for good", erase];
  });
  const show = () => {
    const prompt = link.get("prompts")[choice.value];
    form.show(choice.value, choice.value, prompt);
    hint.textContent = prompt.about;
    reset.opener.disabled = !prompt.isEdited;
    reset.close();
  };
  link.watch(["prompts"], () => {
    const [names, chosen] = [Object.keys(link.get("prompts")), choice.value];
    fill(choice, names.map((name) => el("option", { value: name }, name)));
    goTo(names.includes(chosen) ? chosen : names[0]);
  });
  return el(
    "div",
    { class: "sce-t-page sce-t-form" },
    el("div", { class: "sce-t-row" }, choice, hint),
    box,
    el(
      "div",
      { class: "sce-t-row" },
      form.status,
      reset.opener,
      button("save-prompt", "Save", () => form.save(), { class: "sce-t-primary" }),
    ),
    [reset.box, form.conflict, form.others],
  );
}
