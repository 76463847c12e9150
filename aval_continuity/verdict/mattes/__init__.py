"""Transparency that one clip has otherwise than those beside it. Only whole pixels show how."""
