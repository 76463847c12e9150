"""Sound art, and damage for it. docs/accuracy.md has the method."""
