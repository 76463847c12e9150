"""Read art as it is delivered, and work out its loops, actions, facings and frame rate."""
