"""The tools that link, confirm and correct what is already kept."""

from pydantic import Field

from mnemo.curate.connect import add_links, suggest_links
from mnemo.server.tool import Arguments, Call, Json, Ref, Shape, Texts, Tool


class ConnectArguments(Arguments):
    ref: Ref
    limit: int = Field(7, ge=1, le=25)
    add: Texts = Field([], max_length=25, description="Notes to link it to, once the user has agreed")


class Suggestion(Shape):
    path: str
    title: str
    score: float
    reason: str


class Connected(Shape):
    path: str
    suggestions: list[Suggestion]
    added: list[str]
    change: str | None


def connect(call: Call, arguments: ConnectArguments) -> Json:
    """Suggest related notes that a note does not link to yet, each with a reason. It writes only the links in `add`."""
    note = call.note(arguments.ref)
    suggestions = suggest_links(call.searcher, note, arguments.limit)
    linked = add_links(call.workspace, note, [call.note(ref).path for ref in arguments.add]) if arguments.add else None
    added = linked.added if linked else []
    return {
        "path": note.path,
        "suggestions": [each._asdict() for each in suggestions if each.path not in added],
        "added": added,
        "change": linked.change_id if linked and added else None,
    }


TOOLS = (Tool(connect, ConnectArguments, Connected, "adds"),)
