"""How often `init` makes a working hover of one take, or of its clips."""
