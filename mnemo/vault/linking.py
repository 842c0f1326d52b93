"""The links that mnemo writes: a MOC's list line, a hub note, and none to files that a vault cannot have."""

from mnemo.config import Config
from mnemo.markdown.sections import add_to_list
from mnemo.vault.links import Link, replace_links
from mnemo.vault.resolve import is_phantom


def list_in_moc(moc: str, name: str, config: Config) -> str:
    if f"[[{name}]]" in moc or f"[[{name}|" in moc:
        return moc
    return add_to_list(moc, f"[[{name}]]", skip_section=config.links_section)


def render_hub(moc_name: str) -> str:
    return f"See [[{moc_name}]].\n"


def without_phantom_links(text: str) -> str:
    """Turn links to an agent's own files into inline code, since they can never resolve in a vault."""

    def as_code(link: Link) -> str | None:
        return f"`{link.target}`" if is_phantom(link.target) else None

    # The line end keeps a text that opens with `---` from being read as frontmatter.
    return replace_links("\n" + text, as_code)[1:] if "]" in text else text
