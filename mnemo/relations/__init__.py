"""Whether one text repeats or contradicts another."""
