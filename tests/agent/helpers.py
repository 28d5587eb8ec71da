"""Plans in brief, a tool that counts its calls, and a network that is not there."""

import json

import httpx

import workbench as wb

PUBLIC, OTHER_PUBLIC = "93.184.216.34", "2606:2800:220:1::1"


def plan(*steps, goal="Tidy the workshop"):
    return wb.Plan(goal, [wb.Step(tool, arguments) for tool, arguments in steps])


def ordering(*items):
    return plan(*(("order", {"item": item}) for item in items))


def statuses(task):
    return [step.status for step in task.steps]


def logged(memory, event):
    return [json.loads(detail) for detail in memory.audit.filter(event=event)["detail"]]


def planning(*steps):
    """A model that always gives these steps."""
    reply = {"steps": [{"tool": tool, "arguments": arguments} for tool, arguments in steps]}
    return wb.LLM(lambda prompt: json.dumps(reply))


class Shop:
    def __init__(self):
        self.orders = []

    def order(self, item: str, count: int = 1) -> str:
        """Order an item."""
        self.orders.append(item)
        return f"Ordered {item}."


class Web:
    """A fake resolver and a fake transport. Nothing here opens a socket."""

    def __init__(self):
        self.names, self.pages = {}, {}
        self.lookups, self.requests = [], []

    def resolve(self, host):
        self.lookups.append(host)
        found = self.names.get(host, [PUBLIC])
        return found() if callable(found) else found

    def answer(self, request):
        self.requests.append(request)
        page = self.pages.get(request.headers["host"] + request.url.path)
        return page(request) if callable(page) else page or httpx.Response(200, text="Hello.")

    def agent(self, memory, **options):
        transport = httpx.MockTransport(self.answer)
        return wb.Agent(memory, resolver=self.resolve, transport=transport, **options)
