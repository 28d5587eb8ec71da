"""Seeded experiments for teaching, each on a real memory with a simulated clock."""

from collections.abc import Iterable
from random import Random

import polars as pl

from workbench import checks
from workbench.dynamics.bonds import TIMESCALES
from workbench.dynamics.clock import SimulatedClock
from workbench.learning.springs import SpringHistory
from workbench.memory import Memory
from workbench.settings import PRESETS, Settings, resolve

__all__ = ["forgetting", "one_link", "sleep", "spacing", "use", "weeks"]

# An anchor follows from its node's id. These words were picked for anchors that keep the topics
# from settling on top of each other.
TOPICS = {
    "baking": ("butter", "flour", "loaf", "oven", "starter", "sugar", "whisk"),
    "stars": ("comet", "galaxy", "lens", "meteor", "nebula", "planet", "quasar"),
    "music": ("cello", "choir", "drum", "flute", "opera", "piano", "violin"),
    "garden": ("bulb", "hedge", "mulch", "rose", "soil", "spade", "trowel"),
    "chess": ("bishop", "check", "fork", "king", "knight", "pawn", "rook"),
    "sailing": ("anchor", "compass", "galley", "helm", "rudder", "tiller", "wave"),
}
_TYPES = ("episodic", "opinion", "factual", "relational", "causal", "procedural", "emotional")
_WORDS_PER_TURN = 4
_GUEST_SHARE = 0.33
_IDLE_STEP = 7
_MOST_DAYS = 3650


def use(memory: Memory, ids: str | Iterable[str]) -> None:
    """One turn in which just these nodes were used together.

    >>> memory = Memory(embedder=None)
    >>> use(memory, [memory.add("Tea", id="tea"), memory.add("Scone", id="scone")])
    >>> memory.springs.bonds.select("source", "target").rows()
    [('scone', 'tea')]
    """
    given = checks.labels("An id", ids)
    memory.learn(memory.spread(given, depth=0, k=len(given), focus=(), drop_duplicates=False))


def weeks(
    *,
    topical: bool = True,
    days: int = 14,
    idle_days: int = 84,
    turns_per_day: int = 10,
    seed: int = 0,
    settings: Settings | None = None,
) -> SpringHistory:
    """Days of turns on four words each, then idle days, with a snapshot after each sleep.

    The memory sleeps each night while it is in use, and once a week after that.
    A topical turn stays in one topic, but a third of them bring in the first word of the next.
    Otherwise the words come from anywhere. Groups and causes are off, so that only springs act.

    >>> weeks(days=2, idle_days=7, turns_per_day=2)
    3 snapshots of springs, day 1 to 9
    """
    busy, idle = _days("days", days), _days("idle_days", idle_days)
    turns = checks.whole_number("turns_per_day", turns_per_day, 1, 1000)
    is_topical = checks.flag("topical", topical)
    off = {"use_learned_groups": False, "use_causes": False}
    memory, clock = _fresh(resolve(Settings(), settings, off), seed)
    random, snapshots = Random(seed), []
    topic_of = {word: topic for topic, words in TOPICS.items() for word in words}
    nights = sorted({*range(1, busy), *range(busy, busy + idle, _IDLE_STEP), busy + idle})
    with memory:
        memory.ingest([{"id": word, "text": word} for word in topic_of], progress=False)
        for day in nights:
            for _ in range(turns if day <= busy else 0):
                anywhere = random.sample(list(topic_of), _WORDS_PER_TURN)
                use(memory, _of_one_topic(random) if is_topical else anywhere)
                clock.advance(1 / turns)
            clock.advance(max(0.0, day - clock.days))
            memory.consolidate()
            snapshots.append(memory.springs)
    return SpringHistory(snapshots, days=nights, topics=topic_of)


def _of_one_topic(random: Random) -> list[str]:
    topics = list(TOPICS.values())
    number = random.randrange(len(topics))
    words = random.sample(topics[number], _WORDS_PER_TURN)
    if random.random() < _GUEST_SHARE:
        words[-1] = topics[(number + 1) % len(topics)][0]
    return words


def one_link(*, uses: int = 10, days: int = 30, settings: Settings | None = None) -> pl.DataFrame:
    """A bond's three traces, four times a day. Its ends are used together once a day at first.

    >>> one_link(uses=1, days=1)["day"].unique().sort().to_list()
    [0.0, 0.25, 0.5, 0.75, 1.0]
    """
    count, steps = _days("uses", uses), 4 * _days("days", days)
    memory, clock = _fresh(settings)
    rows = []
    with memory:
        memory.ingest([{"id": word, "text": word} for word in ("tea", "scone")], progress=False)
        for step in range(steps + 1):
            if step % 4 == 0 and step < 4 * count:
                use(memory, ["tea", "scone"])
            bonds = memory.springs.bonds
            rows += [(clock.days, name, float(bonds[name].sum())) for name in TIMESCALES]
            clock.advance(hours=6)
    return pl.DataFrame(rows, schema=["day", "timescale", "stiffness"], orient="row")


def forgetting(*, days: int = 60, settings: Settings | None = None) -> pl.DataFrame:
    """`memory.retention` on each day, for one memory of each type that is never used.

    >>> forgetting(days=2).filter(id="episodic")["retrievability"].is_sorted(descending=True)
    True
    """
    memory, clock = _fresh(settings)
    with memory:
        for name in _TYPES:
            memory.add(f"Something {name}.", id=name, memory_type=name)
        return _watched(memory, clock, _days("days", days), {})


def spacing(*, days: int = 60, settings: Settings | None = None) -> pl.DataFrame:
    """`memory.retention` on each day, for two episodes used five times each, last on day 20.

    `spaced` is used every fourth day, and `massed` five times in a row.

    >>> spacing(days=30).filter(day=30).sort("retrievability")["id"].to_list()
    ['massed', 'spaced']
    """
    memory, clock = _fresh(settings)
    schedule = {day: ["spaced"] for day in (4, 8, 12, 16)} | {20: ["spaced", *["massed"] * 5]}
    with memory:
        for name in ("spaced", "massed"):
            memory.add(f"A lesson, {name}.", id=name, memory_type="episodic")
        return _watched(memory, clock, _days("days", days), schedule)


def sleep(*, days: int = 40, importance: float = 0.5) -> pl.DataFrame:
    """`memory.retention` on each day, for a fact that is used on its first three days.

    There is a run under each `preset`, `sleeping` and not.

    >>> sleep(days=1)["preset"].n_unique()
    4
    """
    frames, schedule = [], {day: ["fact"] for day in range(3)}
    for preset in PRESETS:
        for sleeps in (True, False):
            memory, clock = _fresh(Settings.preset(preset))
            with memory:
                memory.add("A fact.", id="fact", importance=importance)
                frame = _watched(memory, clock, _days("days", days), schedule, sleeps=sleeps)
            frames.append(frame.with_columns(preset=pl.lit(preset), sleeping=sleeps))
    return pl.concat(frames)


def _watched(
    memory: Memory,
    clock: SimulatedClock,
    days: int,
    schedule: dict[int, list[str]],
    *,
    sleeps: bool = False,
) -> pl.DataFrame:
    # Nothing fades before the first turn, so one is spent on a passage that is then forgotten.
    memory.ingest([{"id": "start", "text": "start"}], progress=False)
    use(memory, "start")
    memory.forget("start")
    frames = []
    for day in range(days + 1):
        for node_id in schedule.get(day, ()):
            use(memory, node_id)
        frames.append(memory.retention.with_columns(day=day))
        clock.advance(1)
        if sleeps:
            memory.consolidate()
    return pl.concat(frames)


def _fresh(settings: Settings | None, seed: int = 0) -> tuple[Memory, SimulatedClock]:
    clock = SimulatedClock()
    return Memory(embedder=None, clock=clock, settings=settings, seed=seed), clock


def _days(name: str, value: object) -> int:
    return checks.whole_number(name, value, int(name == "days"), _MOST_DAYS)
