// The agent's panel. Python writes and escapes the markup, and decides what a click may do.

// A button that has just appeared under the pointer was not what a click was meant for.
const SETTLING_MS = 500;

function render({ model, el: host }) {
  host.innerHTML = `<div class="sce-agent">
    <div class="sce-a-tasks"></div>
    <div class="sce-a-alert" role="alert"></div>
    <div class="sce-a-footer">
      <button type="button" data-command="refresh">Refresh</button>
      <button type="button" class="sce-a-halt"></button>
    </div>
  </div>`;
  const [tasks, alert, halt] = ["tasks", "alert", "halt"].map((name) =>
    host.querySelector(`.sce-a-${name}`),
  );
  const draw = {
    markup() {
      tasks.innerHTML = model.get("markup");
      for (const button of tasks.querySelectorAll('[data-command="approve"]')) {
        button.disabled = true;
        setTimeout(() => (button.disabled = false), SETTLING_MS);
      }
    },
    error: () => (alert.textContent = model.get("error")),
    halted() {
      halt.textContent = model.get("halted") ? "Halted: resume" : "Kill switch";
      halt.dataset.command = model.get("halted") ? "resume" : "halt";
    },
  };
  for (const [name, listener] of Object.entries(draw)) {
    model.on(`change:${name}`, listener);
    listener();
  }
  for (const button of host.querySelectorAll("button")) button.dataset.lmSuppressShortcuts = "true";
  host.firstChild.addEventListener("click", (event) => {
    const { command, ticket } = event.target.closest("[data-command]")?.dataset ?? {};
    if (command && event.detail < 2) model.send({ command, ticket });
  });
  return () => Object.entries(draw).forEach(([name, f]) => model.off(`change:${name}`, f));
}

export default { render };
