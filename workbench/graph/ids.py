"""Generated ids. They share a prefix that users' ids may not have, so the two never collide."""

import hashlib
import json
import re

PREFIX = "wb:"
_ENTITY = f"{PREFIX}entity:"


def generated(record: str, *identity: object) -> str:
    """The same id for the same identity, on any machine and in any order of writing."""
    written = json.dumps(identity, sort_keys=True, default=str).encode()
    return f"{PREFIX}{record}:{hashlib.blake2b(written, digest_size=8).hexdigest()}"


def is_of_passage(node_id: str) -> bool:
    """Whether this is a generated id that a user may pass back, to replace or copy its node."""
    return re.fullmatch(f"{PREFIX}(passage|note|turn|earlier):[0-9a-f]{{16}}", node_id) is not None


def entity_id(key: str) -> str:
    return _ENTITY + key


def entity_key(node_id: str) -> str | None:
    return node_id.removeprefix(_ENTITY) if node_id.startswith(_ENTITY) else None
