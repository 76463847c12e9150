"""Does each state fit its ring, and each cut keep the stride? These are rules, not learned."""
