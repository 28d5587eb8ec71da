// A busy kernel invites a second click, which an ipywidgets button would send too. This holds it
// back until the first has been dealt with. page.js sees to double clicks.

function render({ model, el: host }) {
  const waiting = new Map();
  const buttonOf = ({ target }) =>
    host.closest(".sce-converter")?.contains(target) &&
    target.closest("button.jupyter-button:not(.widget-upload)");
  const holdBack = (event) => {
    const button = buttonOf(event);
    if (!button) return;
    if ([...waiting.values()].includes(button)) {
      event.stopPropagation();
      return;
    }
    const click = Math.random();
    waiting.set(click, button);
    // The kernel answers in order, so this comes back once the click has been dealt with.
    setTimeout(() => model.send({ click }));
  };
  const release = ({ click }) => waiting.delete(click);
  document.addEventListener("click", holdBack, true);
  model.on("msg:custom", release);
  return () => {
    document.removeEventListener("click", holdBack, true);
    model.off("msg:custom", release);
  };
}

export default { render };
