"""What a text is, and what must be known about it before it is written."""
