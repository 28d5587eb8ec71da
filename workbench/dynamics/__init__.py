"""The curves of learning and fading, as pure functions of time. docs/learning.md derives them."""
