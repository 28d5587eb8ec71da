"""A bounded agent: plans, tools, and the tickets by which a person approves a step."""
