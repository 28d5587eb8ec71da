from playwright.sync_api import expect

COUNT = "len(__import__('ipywidgets').widgets.widget._instances)"


def test_the_time_slider_plays_follows_python_and_leaks_nothing(notebook):
    notebook.python(code="history = wb.simulation.weeks(days=3, idle_days=14, turns_per_day=5)")
    notebook.run(source="springs = wb.show(history)\nsprings")
    before = notebook.python(COUNT)
    notebook.run()
    assert notebook.python(COUNT) == before
    root = notebook.page.locator(".sce-springs[data-shown]")

    def picture_at(frame):
        expect(root).to_have_attribute("data-shown", str(frame), timeout=30_000)
        return root.locator("canvas").evaluate("canvas => canvas.toDataURL()")

    root.locator("[data-name=time]").fill("0")
    first = picture_at(0)
    root.locator("[data-name=play]").click()
    assert picture_at(4) != first
    expect(root.locator("output")).to_have_text("Day 17")
    expect(root.locator("[data-name=play]")).to_have_text("Play")
    energy = notebook.python("history.snapshots[4].energy")
    expect(root.locator(".sce-curve b").first).to_have_text(f"{energy:.1f}")
    assert notebook.python("springs.day") == 17
    notebook.python(code="springs.day = 1")
    assert picture_at(0) == first
