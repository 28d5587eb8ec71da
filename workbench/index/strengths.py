"""How strongly the links that come from documents conduct. Each is a share from 0 to 1.

They are computed from counts on reading, so they cannot depend on the order of ingestion.
"""

import math

from workbench.index.entities import Entity

HUB_MENTIONS = 300
BACKWARDS = 0.6
# The summed idf at which a name is rare enough to count in full.
DISTINCTIVE_IDF = 10.0
# By how many places the receiving turn follows the sender. An answer follows its question.
TURNS = {1: 1.0, -1: 0.6, 2: 0.6, -2: 0.6}


def specificity(entity: Entity) -> float:
    """Lower for a name that many passages mention."""
    return 1 / (1 + math.log(len(entity.mentions)) / 4)


def aboutness(entity: Entity) -> float:
    """Lower for a name that many passages are about."""
    return 1 / math.sqrt(len(entity.about))


def mention_to_subject(entity: Entity) -> float:
    return aboutness(entity) * specificity(entity) * (0.7 if entity.is_one_word else 1.0)


def subject_to_mention(entity: Entity) -> float:
    return BACKWARDS / math.sqrt(len(entity.mentions) - 1)


def mention_to_mention(entity: Entity) -> float:
    count = len(entity.mentions)
    return 0.7 / math.sqrt(count - 1) if count < HUB_MENTIONS else 0.0


def link(target_count: int) -> float:
    return float(target_count**-0.25)


def backlink(target_count: int, source_count: int) -> float:
    return BACKWARDS * link(target_count) / math.sqrt(source_count)
