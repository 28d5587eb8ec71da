"""Tasks and tickets as rows. They change no result, so they raise no revision. No dump has them."""

import json
from dataclasses import asdict
from datetime import datetime
from typing import NamedTuple

from workbench.store.reader import Reader
from workbench.store.task_records import Step, TaskRecord

_LISTS = ("evidence", "drew_on", "notes")


class TicketRow(NamedTuple):
    """It holds no text: `seal` is a digest of all that the ticket is bound to."""

    id: str
    workspace: int
    task: str
    state: str
    expires: datetime
    seal: str


def select(reader: Reader, condition: str = "1", *values: object) -> list[TaskRecord]:
    """Oldest first."""
    query = f"SELECT body FROM tasks WHERE workspace = ? AND ({condition}) ORDER BY key"
    rows = reader.db.execute(query, (reader.workspace, *values)).fetchall()
    return [_decoded(body) for (body,) in rows]


def ids_of(reader: Reader, user: str) -> list[str]:
    query = "SELECT id FROM tasks WHERE workspace = ? AND user = ? ORDER BY key"
    return [task_id for (task_id,) in reader.db.execute(query, (reader.workspace, user)).fetchall()]


def put(writer: Reader, task: TaskRecord) -> None:
    """A ticket is pending only while its task waits."""
    body = json.dumps(asdict(task), ensure_ascii=False)
    writer.db.execute(
        "INSERT INTO tasks (workspace, id, user, status, body) VALUES (?, ?, ?, ?, ?) "
        "ON CONFLICT (id) DO UPDATE SET status = excluded.status, body = excluded.body",
        (writer.workspace, task.id, task.user, task.status, body),
    )
    if task.status != "waiting":
        close_ticket(writer, task.id, "void")
    if task.is_erased:
        # A guess at the text could be checked against a seal.
        query = "UPDATE tickets SET seal = '' WHERE task = ? AND state != 'pending'"
        writer.db.execute(query, (task.id,))


def add_ticket(writer: Reader, ticket_id: str, task_id: str, expires: datetime, seal: str) -> None:
    writer.db.execute(
        "INSERT INTO tickets (workspace, id, task, state, expires, seal) "
        "VALUES (?, ?, ?, 'pending', ?, ?)",
        (writer.workspace, ticket_id, task_id, expires.isoformat(), seal),
    )


def close_ticket(writer: Reader, task_id: str, state: str) -> None:
    query = "UPDATE tickets SET state = ? WHERE task = ? AND state = 'pending'"
    writer.db.execute(query, (state, task_id))


def ticket(reader: Reader, ticket_id: str) -> TicketRow | None:
    """From any workspace, so that a refusal can say that it is another's."""
    return _ticket_where(reader, "id = ?", ticket_id)


def pending_ticket(reader: Reader, task_id: str) -> TicketRow | None:
    return _ticket_where(reader, "task = ? AND state = 'pending'", task_id)


def _ticket_where(reader: Reader, condition: str, value: str) -> TicketRow | None:
    query = f"SELECT id, workspace, task, state, expires, seal FROM tickets WHERE {condition}"
    for row in map(TicketRow._make, reader.db.execute(query, (value,)).fetchall()):
        return row._replace(expires=datetime.fromisoformat(str(row.expires)))
    return None


def _decoded(body: str) -> TaskRecord:
    values = json.loads(body)
    values["steps"] = tuple(Step(**step) for step in values["steps"])
    return TaskRecord(**values | {name: tuple(values[name]) for name in _LISTS})
