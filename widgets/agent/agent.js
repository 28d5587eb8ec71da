// The agent's panel. Python writes and escapes the markup, and decides what a click may do.
import { button, el } from "../page/dom.js";
import { notAtOnce } from "../page/forms.js";
import { widget } from "../page/page.js";

function showLocally(time) {
  const at = new Date(time.dateTime);
  const isToday = at.toDateString() === new Date().toDateString();
  const day = isToday ? {} : { day: "numeric", month: "short" };
  time.textContent = at.toLocaleString([], { ...day, hour: "numeric", minute: "2-digit" });
  return at;
}

function build(link) {
  const tasks = el("div", { class: "sce-a-tasks" });
  const alert = el("div", { class: "sce-a-alert", role: "alert" });
  const refresh = button("refresh", "Refresh", null, { "data-command": "refresh" });
  const halt = button("halt", "", null, { class: "sce-a-halt" });
  let expiry;
  link.watch(["_markup"], () => {
    tasks.innerHTML = link.get("_markup");
    tasks.querySelectorAll('[data-command="approve"]').forEach(notAtOnce);
    clearTimeout(expiry);
    const ends = [...tasks.querySelectorAll("time")].map(showLocally);
    const left = Math.min(...ends.map((end) => end - Date.now()).filter((ms) => ms > 0));
    // Python says whether it has expired. A longer delay than this would overflow.
    if (left < 2 ** 30) expiry = setTimeout(() => link.send({ command: "refresh" }), left + 1000);
  });
  link.watch(["error"], () => (alert.textContent = link.get("error")));
  link.watch(["_halted"], () => {
    halt.textContent = link.get("_halted") ? "Halted: resume" : "Kill switch";
    halt.title = link.get("_halted")
      ? "Let recalls, model calls and new tasks run again"
      : "Stop every task, recall and model call in this workspace";
    halt.dataset.command = link.get("_halted") ? "resume" : "halt";
  });
  link.onClose(() => clearTimeout(expiry));
  const onclick = (event) => {
    const { command, ticket } = event.target.closest("[data-command]")?.dataset ?? {};
    if (command) link.send({ command, ticket });
  };
  const footer = el("div", { class: "sce-a-footer" }, refresh, halt);
  return el("div", { class: "sce-agent", onclick }, tasks, alert, footer);
}

export default widget(build);
