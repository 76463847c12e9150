"""Sound art: published loops and films, our own drawings, and the projects that can be made of them."""
