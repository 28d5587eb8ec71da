"""Engram's four presets, under the names of our settings."""

_NAMES = ("chatbot", "task_agent", "personal_assistant", "researcher")
_VALUES = {
    "working_fade": (0.08, 0.25, 0.12, 0.05),
    "core_fade": (0.003, 0.01, 0.001, 0.001),
    "transfer": (0.12, 0.05, 0.10, 0.15),
    "replay_share": (0.4, 0.1, 0.3, 0.5),
    "replay_boost": (0.015, 0.005, 0.02, 0.025),
    "promote_at": (0.25, 0.35, 0.20, 0.15),
    "demote_at": (0.05, 0.05, 0.03, 0.02),
    "archive_at": (0.15, 0.20, 0.15, 0.10),
    "archive_below": (0.005, 0.02, 0.005, 0.001),
    "recency_exponent": (0.4, 0.6, 0.45, 0.35),
    # A fifth of Engram's, where it adds to an activation instead of scaling a score.
    "importance_weight": (0.4, 0.4, 0.14, 0.06),
    "reward_size": (0.2, 0.15, 0.15, 0.15),
    "downscale_factor": (0.96, 0.90, 0.97, 0.98),
}

PRESETS = {
    name: {setting: values[place] for setting, values in _VALUES.items()}
    for place, name in enumerate(_NAMES)
}
