"""A character's actions, held against each other across the hard cuts that join them."""
