"""Whether a text is knowledge, a rule or noise, and which decisions and separate items it holds."""
