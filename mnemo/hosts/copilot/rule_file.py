"""GitHub Copilot's own instruction files."""

from pathlib import Path

from mnemo.hosts.claude.rule_header import OTHER_KEYS, Fault, read_header
from mnemo.hosts.other_rules import OtherRule, line_of, listed_globs

_SUFFIX = ".instructions.md"


def parse_rule(text: str, path: Path, base: Path) -> OtherRule:
    header = read_header(text)
    body, first_line = text[header.end :], text.count("\n", 0, header.end) + 1
    rule = OtherRule(path, base, "copilot", "always", body=body, first_line=first_line)
    if path.parent.name == ".github":
        return rule
    value = header.properties.get("applyTo") or ()
    paths = tuple(glob for each in (value if isinstance(value, list) else [value]) for glob in listed_globs(str(each)))
    description = str(header.properties.get("description") or "")
    rule = rule._replace(when="files", paths=paths if value else (), description=description)
    if not rule.scope:
        rule = rule._replace(when="always", paths=())
    line, faults = line_of(["applyTo"], text), []
    if not path.name.endswith(_SUFFIX):
        fault = Fault("not_loaded", 1, f"Copilot reads only files that end in {_SUFFIX} here; rename it")
        return rule._replace(faults=(fault,)) if header.end else rule._replace(when="request")
    other = next((key for key in header.properties if key.lower() in OTHER_KEYS and key != "applyTo"), None)
    if other and not value:
        message = f"`{other}:` is ignored, so Copilot does not scope the rule; call it `applyTo:`"
        faults.append(Fault("unscoped", line_of([other], text), message))
    faults += (
        Fault("glob", line, f"`{glob}` matches nothing in Copilot; leave out the start, as in src/**", glob)
        for glob in rule.paths
        if glob.startswith("/")
    )
    return rule._replace(faults=tuple(faults))
