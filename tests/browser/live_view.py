"""A view on a page, as a user meets it."""

from contextlib import contextmanager


class LiveView:
    def __init__(self, page, number=0):
        self.page = page
        self.root = page.locator(".sce-view[data-frame]").nth(number)
        self.canvas = self.root.locator(".sce-canvas canvas")
        self.root.wait_for()

    def control(self, name):
        return self.root.locator(f'[data-name="{name}"]')

    @contextmanager
    def redrawing(self):
        """Waits, after the block, until a new scene has been painted and explained."""
        before = self.root.get_attribute("data-frame")
        yield
        self.page.wait_for_function(
            "([root, before]) => root.dataset.frame != before && root.dataset.settled == 'true'",
            arg=[self.root.element_handle(), before],
        )

    def slide(self, name, value):
        with self.redrawing():
            self.control(name).fill(str(value))

    def press(self, name):
        with self.redrawing():
            self.control(name).click()

    def enter(self, name, text):
        with self.redrawing():
            self.control(name).fill(text)
            self.control(name).press("Enter")

    def context(self, method="sce"):
        cards = self.root.locator(f"[data-method={method}] .sce-card")
        return cards.evaluate_all("cards => cards.map((card) => card.dataset.id)")

    def spots(self):
        """Where each node is on the canvas."""
        return self.graph("Object.fromEntries(graph.spots().map((s) => [s.mark.id, [s.x, s.y]]))")

    def graph(self, expression):
        return self.root.evaluate(f"({{ graph }}) => {expression}")

    def click(self, node_id, **options):
        x, y = self.spots()[node_id]
        with self.redrawing():
            self.canvas.click(position={"x": x, "y": y}, **options)

    def drag(self, start, by):
        self.canvas.scroll_into_view_if_needed()
        box = self.canvas.bounding_box()
        x, y = box["x"] + start[0], box["y"] + start[1]
        self.page.mouse.move(x, y)
        self.page.mouse.down()
        self.page.mouse.move(x + by[0], y + by[1], steps=4)
        self.page.mouse.up()

    def inked_pixels(self):
        return self.canvas.evaluate(
            """(canvas) => canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height)
              .data.filter((value, i) => i % 4 == 3 && value > 0).length"""
        )
