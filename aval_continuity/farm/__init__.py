"""Check many projects, on one machine or many, into one folder of reports."""
