"""Seams that a person has accepted, tied to the pixels and the findings that they saw."""
