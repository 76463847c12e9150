"""Is a step broken, and how? The frames around it, and the scorer that reads them."""
