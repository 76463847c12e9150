"""What the commands do, one module each. Nothing here reads arguments or prints."""
