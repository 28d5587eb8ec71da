// The agent's panel. Python writes and escapes the markup, and decides what a click may do.

// A button that has just appeared under the pointer was not what a click was meant for.
const SETTLING_MS = 500;

function showLocally(time) {
  const at = new Date(time.dateTime);
  const isToday = at.toDateString() === new Date().toDateString();
  const day = isToday ? {} : { day: "numeric", month: "short" };
  time.textContent = at.toLocaleString([], { ...day, hour: "numeric", minute: "2-digit" });
  return at;
}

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
  let expiry;
  const draw = {
    markup() {
      tasks.innerHTML = model.get("markup");
      for (const button of tasks.querySelectorAll('[data-command="approve"]')) {
        button.disabled = true;
        setTimeout(() => (button.disabled = false), SETTLING_MS);
      }
      clearTimeout(expiry);
      const ends = [...tasks.querySelectorAll("time")].map(showLocally);
      const left = Math.min(...ends.map((end) => end - Date.now()).filter((ms) => ms > 0));
      // Python says whether it has expired. A longer delay than this would overflow.
      if (left < 2 ** 30) expiry = setTimeout(() => model.send({ command: "refresh" }), left + 1000);
    },
    error: () => (alert.textContent = model.get("error")),
    halted() {
      halt.textContent = model.get("halted") ? "Halted: resume" : "Kill switch";
      halt.title = model.get("halted")
        ? "Let recalls, model calls and new tasks run again"
        : "Stop every task, recall and model call in this workspace";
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
  return () => {
    clearTimeout(expiry);
    for (const [name, listener] of Object.entries(draw)) model.off(`change:${name}`, listener);
  };
}

export default { render };
