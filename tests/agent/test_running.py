import _thread
import itertools
import sys
import threading
from types import SimpleNamespace

import pytest

import workbench as wb
from tests.agent.helpers import logged, ordering, plan, statuses
from tests.fakes import WordEmbedder

SEARCH = ("search_memory", {"query": "kiln"})
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs resource limits")


def running(memory, function, **options):
    """A task of this function, and then a search."""
    agent = wb.Agent(memory, tools=[wb.Tool(function, safe=True, name="work")], **options)
    return agent.run(plan(("work", {}), SEARCH))


def ran(memory, code, **options):
    agent = wb.Agent(memory, allow_code=True, **options)
    return agent.approve(agent.run(plan(("run_code", {"code": code}))).ticket).steps[0]


@pytest.fixture
def gate():
    event = threading.Event()
    yield event
    event.set()


@pytest.mark.parametrize("error", [KeyError("password=hunter2abc"), SystemExit(0)])
def test_a_failed_step_is_reported_as_failed(memory, error):
    def work():
        raise error

    task = running(memory, work)
    assert (task.status, task.reason) == ("failed", "Step 1 failed.")
    assert statuses(task) == ["failed", "skipped"]
    assert task.steps[0].error.startswith(type(error).__name__)
    assert "hunter2abc" not in repr(task)
    assert "Step 1, work: failed." in task.observation.text


def test_output_is_cut_after_it_is_masked(memory):
    task = running(memory, lambda: f"ghp_{'a1' * 18} and more", max_output=12)
    assert task.steps[0].output == "[redacted ap\n[cut at 12 characters]"


def test_a_step_that_outlasts_the_limit_is_left_behind(memory, gate):
    task = running(memory, lambda: gate.wait(60), max_seconds=0.01)
    assert (task.status, statuses(task)) == ("failed", ["interrupted", "skipped"])
    assert "ran out of time" in task.reason
    assert "may yet act" in task.steps[0].error


def test_the_kill_switch_stops_a_run_between_steps(opened):
    task = running(opened(), lambda: opened().halt("enough"))
    assert (task.status, statuses(task)) == ("stopped", ["done", "skipped"])
    assert "kill switch" in task.reason


def test_the_kill_switch_stops_a_waiting_task_and_a_new_one(agent, shop):
    task = agent.run(ordering("clay"))
    ticket = task.ticket
    agent.memory.halt()
    assert (task.status, agent.pending) == ("stopped", [])
    with pytest.raises(wb.PlanError, match="kill switch"):
        agent.run(ordering("clay"))
    agent.memory.resume()
    with pytest.raises(wb.TicketError, match="kill switch"):
        agent.approve(ticket)
    assert (shop.orders, logged(agent.memory, "task")[0]["outcome"]) == ([], "stopped")


def test_the_kill_switch_holds_however_briefly_it_was_on(opened):
    other = opened()
    task = running(opened(), lambda: (other.halt(), other.resume()))
    assert (task.status, statuses(task)) == ("stopped", ["done", "skipped"])


@pytest.mark.parametrize("rule", ["allow", "gate"])
def test_no_step_starts_after_a_halt_that_comes_at_the_last_moment(opened, shop, rule):
    predictions = itertools.count(1)

    def impact(**_):
        # It is called for the plan, at the step's turn, and on approval.
        if next(predictions) == {"allow": 2, "gate": 3}[rule]:
            opened().halt()
        return "Orders."

    agent = wb.Agent(opened(), tools=[wb.Tool(shop.order, impact=impact)], policy={"order": rule})
    task = agent.run(ordering("clay"))
    if rule == "gate":
        with pytest.raises(wb.TicketError, match="kill switch"):
            agent.approve(task.ticket)
    assert (task.status, shop.orders) == ("stopped", [])


def test_the_kill_switch_leaves_other_workspaces_alone(agent, opened):
    task = agent.run(ordering("clay"))
    opened(workspace="other").halt()
    assert agent.approve(task.ticket).status == "done"


def test_the_steps_share_the_time_limit(memory, monkeypatch):
    now = [0.0]
    monkeypatch.setattr("workbench.agent.runner.time", SimpleNamespace(monotonic=lambda: now[0]))

    def work():
        now[0] += 200

    agent = wb.Agent(memory, tools=[wb.Tool(work, safe=True)], max_seconds=300)
    task = agent.run(plan(*[("work", {})] * 3))
    assert (task.status, statuses(task)) == ("failed", ["done", "done", "skipped"])
    assert "ran out of time" in task.reason


def test_another_kernel_can_cancel_a_run(opened):
    other = wb.Agent(opened())
    task = running(opened(), lambda: other.cancel(other.tasks[0]).status)
    assert (task.status, task.reason) == ("stopped", "It was cancelled.")
    assert statuses(task) == ["done", "skipped"]


def test_interrupting_the_kernel_ends_the_task(memory, gate):
    with pytest.raises(KeyboardInterrupt):
        running(memory, lambda: (_thread.interrupt_main(), gate.wait(60)))
    (task,) = wb.Agent(memory).tasks
    assert (task.status, statuses(task)) == ("interrupted", ["interrupted", "skipped"])


def test_each_step_is_in_the_audit_log_without_its_text(agent):
    memory = agent.memory
    memory.add("The kiln is fired on Fridays.", id="kiln")
    orders = (("order", {"item": item}) for item in ("clay", "glaze", "wax"))
    task = agent.run(plan(SEARCH, *orders))
    agent.reject(agent.approve(task.ticket).ticket)
    assert [(entry["step"], entry["outcome"]) for entry in logged(memory, "step")] == [
        *((1, "running"), (1, "done"), (2, "running"), (2, "done")),
        *((3, "rejected"), (4, "skipped")),
    ]
    assert [entry["rule"] for entry in logged(memory, "step")] == ["allow"] * 2 + ["gate"] * 4
    decisions = [(entry["outcome"], entry["user"]) for entry in logged(memory, "ticket")]
    assert decisions == [(word, "mara") for word in ("issued", "approved", "issued", "rejected")]
    assert memory.audit.filter(event="step")["ids"][1].to_list() == ["kiln"]
    assert not any(word in "".join(memory.audit["detail"]) for word in ("clay", "kiln", "Tidy"))
    assert memory.verify_audit() == memory.check() == []


def test_a_read_only_memory_takes_safe_steps_only(opened, folder):
    opened().add("The kiln is fired on Fridays.", id="kiln")
    memory = opened(read_only=True)
    agent = wb.Agent(memory, folder=folder, policy={"write_file": "allow"})
    task = agent.run(plan(SEARCH))
    assert (task.steps[0].output, task.observation) == ("kiln: The kiln is fired on Fridays.", None)
    with pytest.raises(wb.PlanError, match="read-only"):
        agent.run(plan(("write_file", {"path": "a.txt", "text": "A"})))
    with pytest.raises(wb.StoreError, match="open for reading"):
        agent.approve("any")


def test_a_reflection_that_fails_does_not_hide_what_ran():
    class Picky(WordEmbedder):
        def encode(self, texts):
            return [] if any("ended" in text for text in texts) else super().encode(texts)

    with wb.Memory(embedder=Picky()) as memory:
        agent = wb.Agent(memory, tools=[wb.Tool(lambda: "Done.", name="work")])
        task = agent.run(plan(("work", {})))
        with pytest.warns(wb.WorkbenchWarning, match="ended as done, but no observation"):
            agent.approve(task.ticket)


def test_code_runs_apart_and_without_the_environment(memory, monkeypatch):
    monkeypatch.setenv("KILN_CODE", "4471")
    code = "import os\nprint('é', os.environ.get('KILN_CODE'), os.listdir())"
    assert ran(memory, code).output == "é None ['step.py']"
    step = ran(memory, "print('so far')\n1 / 0")
    assert (step.status, step.output) == ("failed", None)
    assert step.error.endswith("status 1. ZeroDivisionError: division by zero")


@posix
def test_code_is_held_to_its_limits(memory):
    assert "MemoryError" in ran(memory, "bytearray(3 * 2**30)").error
    assert "too large" in ran(memory, "open('big', 'wb').write(bytes(2**25))").error
    assert ran(memory, "while True: print('x' * 9999)").status == "failed"
    assert "ran out of time" in ran(memory, "while True: pass", max_seconds=0.2).error


def test_the_kill_switch_ends_running_code(opened):
    agent = wb.Agent(opened(), allow_code=True)
    task = agent.run(plan(("run_code", {"code": "import time; time.sleep(200)"}), SEARCH))
    approving = threading.Thread(target=agent.approve, args=(task.ticket,))
    approving.start()
    while approving.is_alive() and task.status != "running":
        approving.join(0.01)
    opened().halt()
    approving.join(100)
    assert (task.status, statuses(task)) == ("stopped", ["failed", "skipped"])
