"""For `review`: the review page from a server on this machine, which saves approvals as they are made."""
