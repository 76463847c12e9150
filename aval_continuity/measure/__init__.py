"""Decode each source once, and keep from every frame only what the seams need."""
