"""Carry remedies out: on full-size frames, and on a copy of the project."""
