"""The small models that embed and compare text, and their download."""
