"""mnemo, the memory router for people who work with coding agents.

receipt = mnemo.save("We keep the audit log in Postgres because we query its JSON.")
"""

TYPE_CHECKING = False  # `typing` is slow to import, and this module is on every path
if TYPE_CHECKING:
    from mnemo.api import MnemoError, Outcome, Receipt, Related, SaveOptions, save

__version__ = "0.2.0"
__all__ = ["MnemoError", "Outcome", "Receipt", "Related", "SaveOptions", "save"]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'mnemo' has no attribute {name!r}")
        from mnemo import api

        return getattr(api, name)
