"""One module for each format, with the names of `imports.base.Format`."""
