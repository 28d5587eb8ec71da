"""A panel that shows tasks, and passes a click on Approve or Reject to the agent."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import traitlets

from workbench.agent import plan
from workbench.agent.agent import Agent, Task, html_of, ledger_of
from workbench.agent.tool import explained
from workbench.engine import engine_of
from workbench.errors import StoreError
from workbench.widgets import bundle
from workbench.widgets.base import Widget, after_each_cell, close_on_rerun


class AgentPanel(Widget):
    """A task, or all that waits for an agent's user, with buttons to approve or reject a step.

    The page can only name a ticket. The agent checks it as it would one given in Python.
    `error` is what the panel shows in red.

    >>> import workbench as wb
    >>> agent = wb.Agent(wb.Memory(embedder=None))
    >>> wb.show(agent).agent is agent
    True
    >>> panel = wb.show(agent)
    >>> panel.wait()  # for the steps that a click approved
    >>> panel.refresh()
    """

    _esm = bundle.script("agent/agent.js")
    _css = bundle.style("page/page.css", "agent/agent.css")

    _markup = traitlets.Unicode().tag(sync=True)
    error = traitlets.Unicode().tag(sync=True)
    _halted = traitlets.Bool(False).tag(sync=True)

    def __init__(self, subject: Agent | Task) -> None:
        self._subject = subject
        self.agent = subject.agent if isinstance(subject, Task) else subject
        self._shown = [subject] if isinstance(subject, Task) else []
        self._workers: list[threading.Thread] = []
        self._lock = threading.RLock()
        super().__init__(_markup=self._html(has_buttons=True), _halted=self.agent.memory.halted)
        self.on_msg(self._obey)
        ledger_of(self.agent).watchers.append(self.refresh)
        # A cell may forget a passage that is on show, or decide a ticket through another agent.
        self._stop_following = after_each_cell(self.refresh)
        close_on_rerun(self)

    def refresh(self) -> None:
        """Show the tasks as they are stored now."""
        with self._lock:
            if self.comm is None:
                return
            try:
                self._markup, self._halted = self._html(has_buttons=True), self.agent.memory.halted
            except StoreError as error:
                self._markup = plan.card(plan.remark(str(error)))

    def wait(self, timeout: float | None = None) -> None:
        """Until the steps that were approved by a click have run."""
        for worker in list(self._workers):
            worker.join(timeout)

    def close(self) -> None:
        with suppress(AttributeError, ValueError):  # It was never opened, or is closed already.
            ledger_of(self.agent).watchers.remove(self.refresh)
            self._stop_following()
        with self._lock:
            super().close()

    def __repr__(self) -> str:
        return repr(self._subject)

    def _still(self) -> dict[str, str]:
        return {"text/html": self._html(has_buttons=False)}

    def _html(self, *, has_buttons: bool) -> str:
        if isinstance(self._subject, Agent):
            waiting = (Task(self.agent, task.id) for task in ledger_of(self.agent).waiting())
            self._shown = list(dict.fromkeys((*self._shown, *waiting)))
        nothing = plan.card(plan.remark(f"No step waits for {self.agent.user}."))
        return "".join(html_of(task, has_buttons=has_buttons) for task in self._shown) or nothing

    def _obey(self, _: object, message: Any, __: object) -> None:
        self.error = ""
        if isinstance(message, dict) and message.get("command") == "approve":
            # In a thread, so that the kill switch is heard while the step runs.
            worker = threading.Thread(target=self._attempt, args=(message,), daemon=True)
            self._workers = [*filter(threading.Thread.is_alive, self._workers), worker]
            worker.start()
        else:
            self._attempt(message)

    def _attempt(self, message: Any) -> None:
        """Errors go to the panel, since no cell is running to show them."""
        agent, memory = self.agent, self.agent.memory
        commands: dict[str, Callable[[str], object]] = {
            "approve": agent.approve,
            "reject": agent.reject,
            "renew": agent.renew,
            "halt": lambda _: memory.halt("pressed in the agent's panel"),
            "resume": lambda _: memory.resume(),
            "refresh": lambda _: None,
        }
        try:
            commands[message["command"]](message.get("ticket"))
        except Exception as error:
            self.error = plan.visible(explained(error))
        self.refresh()


def display_of(subject: Agent | Task, **options: Any) -> Any:
    """Its panel, or only text once its memory is closed."""
    agent = subject.agent if isinstance(subject, Task) else subject
    if engine_of(agent.memory).store.closed:
        return {"text/plain": repr(subject)}
    return AgentPanel(subject)._repr_mimebundle_(**options)
