"""Numbers for each step of a run of frames, with no decision in them. `describe` gathers them."""
