"""The health report: one module per check, its formats, and the safe repairs."""
