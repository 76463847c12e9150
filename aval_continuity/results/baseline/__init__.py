"""An earlier report, and what has changed since it was made."""
