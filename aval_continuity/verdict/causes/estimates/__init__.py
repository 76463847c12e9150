"""What several causes need, to say how large a fault is and which frames have it."""
