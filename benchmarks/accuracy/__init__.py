"""Damage sound rings in known ways, and count what `check` names."""
