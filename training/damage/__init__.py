"""A grammar of damage: any operation, in any region, over any span, slight or gross, once or repeated."""
