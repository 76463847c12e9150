"""From measurements to findings and statuses. No I/O, but for the scorer's weights.

`steps` and `rings` say whether something is broken. Each likely one of the `causes` estimates a remedy, and
`trial` names the cause only if that works. `findings` has the order of work.
"""
