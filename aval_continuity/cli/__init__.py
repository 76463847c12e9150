"""Arguments in, exit code out. One module a command; heavy libraries load only when a command needs them."""
