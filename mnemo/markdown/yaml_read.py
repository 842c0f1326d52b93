"""Reading YAML properties with python-frontmatter, within limits. Slow to import, so import it where it is used."""

import re
from typing import Any

import yaml
from frontmatter.default_handlers import SafeLoader, YAMLHandler

from mnemo.markdown.yaml_values import MAX_BYTES, MAX_DEPTH, Problem, plain_value

_HANDLER = YAMLHandler()
_STANDARD_TAG = "tag:yaml.org,2002:"
_TOO_DEEP = f"values are nested past the limit of {MAX_DEPTH} levels"
_NO_ANCHOR = "found an alias with no anchor; quote a value that starts with *"
_NOT_A_KEY = "found a list or mapping as a key; quote a value such as {{date}}"
# By words in PyYAML's message. Its scanner looks ahead, so it can reach a depth limit of its own before ours.
_MESSAGES = {
    "nesting depth": _TOO_DEEP,
    "undefined alias": _NO_ANCHOR,
    "another document": "found a second YAML document",
}


def read_with_pyyaml(raw: str) -> dict[str, Any] | Problem:
    """A YAML mapping as JSON-safe values, or why it cannot be read."""
    try:
        return _HANDLER.load(raw, Loader=_Loader) or {}
    except yaml.MarkedYAMLError as error:
        # An unclosed quote or bracket, or a missing colon, is noticed only on a later line.
        began_earlier = error.context_mark and re.match("while (?!parsing a block)", error.context or "")
        mark = error.context_mark if began_earlier else error.problem_mark
        line, message = mark.line if mark else 0, " ".join(filter(None, (error.problem, error.context)))
        message = next((ours for words, ours in _MESSAGES.items() if words in message), message)
    except (yaml.YAMLError, ValueError):
        control = re.search(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]", raw)
        line, message = raw.count("\n", 0, control.start()) if control else 0, "found a control character"
    return Problem(min(line, raw.count("\n", 0, len(raw) - 1)) + 2, message)


def _refusal(node: yaml.Node, reason: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=reason, problem_mark=node.start_mark)


class _Loader(SafeLoader):  # type: ignore[misc, valid-type]
    """PyYAML's C loader, with mnemo's values and limits. An alias counts as if it were written out."""

    _depth = _size = 0
    _in_key = False

    def descend_resolver(self, parent: Any, index: object) -> None:
        """Called before each node is composed. The composer recurses in C, where deep input would crash it."""
        self._depth += 1
        if self._in_key or self._depth > MAX_DEPTH + 1:
            raise _refusal(parent, _NOT_A_KEY if self._in_key else _TOO_DEEP)
        self._in_key = index is None and parent is not None

    def ascend_resolver(self) -> None:
        self._depth -= 1
        self._in_key = False

    def resolve(self, kind: object, value: object, implicit: object) -> str:
        """Gives no tag to a node that states none: `plain_value` decides its type."""
        return ""

    def construct_document(self, node: yaml.Node) -> Any:
        value = self._value(node, (), node)
        if value is not None and not isinstance(value, dict):
            raise _refusal(node, "expected `key: value` properties")
        return value

    def _value(self, node: Any, parents: tuple[yaml.Node, ...], key: yaml.Node, in_list: bool = False) -> Any:
        """`key` is the top-level key above the node. A passed limit is reported there, as an alias has no line."""
        if node.tag and not node.tag.startswith(_STANDARD_TAG):
            raise _refusal(node, "found an unknown YAML tag; quote a value that starts with !")
        self._size += 1 + (len(node.value) if node.id == "scalar" else 0)
        if self._size > MAX_BYTES:
            raise _refusal(key, f"aliases expand past the limit of {MAX_BYTES // 1024} KB")
        if node.id == "scalar":
            is_text = node.style or node.tag == _STANDARD_TAG + "str"
            return node.value if is_text else plain_value(node.value, in_list=in_list)
        if node in parents or len(parents) == MAX_DEPTH:
            raise _refusal(key, _NO_ANCHOR if node in parents else _TOO_DEEP)
        parents = (*parents, node)
        if node.id == "sequence":
            return [self._value(item, parents, key, True) for item in node.value]
        mapping: dict[str, Any] = {}
        for name, item in node.value:
            if name.id != "scalar":
                raise _refusal(name, _NOT_A_KEY)
            key = name if len(parents) == 1 else key
            self._value(name, parents, key)
            value = self._value(item, parents, key)
            sources = value if isinstance(value, list) else [value]
            if name.value == "<<" and not name.style and all(isinstance(each, dict) for each in sources):
                for source in sources:
                    mapping.update({merged: each for merged, each in source.items() if merged not in mapping})
            else:
                mapping[name.value] = value
        return mapping
