"""The panel in which an agent's steps are approved."""
