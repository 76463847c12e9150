"""Read what `avl compile` writes: `.avl` files, and the bundles that hold them. No pixels."""
