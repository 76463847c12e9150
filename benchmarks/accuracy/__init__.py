"""Damage sound art in known places, and count what `check` finds there."""
