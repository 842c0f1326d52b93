"""Each module has `check(subject)`, which yields findings and changes nothing."""
