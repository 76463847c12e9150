"""From measurements to findings and statuses. No I/O.

Two questions are kept apart. `detector` and `ring_detector` say whether something is broken, and know no
causes. `diagnosis` says why: it tries each remedy that `causes` offer, and names one that works.
"""
