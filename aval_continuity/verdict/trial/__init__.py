"""Apply a remedy, score again, and settle which unit is to blame."""
