"""From measurements to findings and statuses. One module for each kind of finding; no I/O."""
