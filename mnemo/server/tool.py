"""What a tool is: a function from typed arguments to a JSON result of a declared shape."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic.json_schema import GenerateJsonSchema

from mnemo.errors import MnemoError
from mnemo.search.index import Entry
from mnemo.search.recall import Searcher
from mnemo.search.refs import find_note
from mnemo.workspace import Workspace

Json = dict[str, Any]
Texts = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
Ref = Annotated[str, Field(max_length=4096, description="A note's id, title or path")]


class Arguments(BaseModel):
    # A misspelt `dry_run` must not pass for a real save.
    model_config = ConfigDict(extra="forbid", defer_build=True)

    def given(self) -> Json:
        return self.model_dump(by_alias=True, exclude_unset=True)


class Shape(BaseModel):
    """The fields of a result that a client can rely on; it may have more."""

    model_config = ConfigDict(defer_build=True)


class Call:
    """One use of a tool, which sees only what an agent may."""

    def __init__(self, workspace: Workspace, agent: str) -> None:
        self.workspace, self.agent = workspace, agent
        self.afterwards: list[Callable[[], object]] = []  # run once the answer is on its way

    @cached_property
    def searcher(self) -> Searcher:
        return self.workspace.searcher(for_agent=True)

    def note(self, ref: str) -> Entry:
        return find_note(self.searcher, ref)


class Tool(NamedTuple):
    """An MCP tool. Its name and description are the name and docstring of its function."""

    run: Callable[[Call, Any], Json]
    arguments: type[Arguments]
    result: type[Shape]
    effect: Literal["reads", "adds", "changes"]

    @property
    def name(self) -> str:
        return self.run.__name__.removesuffix("_")

    def parse(self, given: Mapping[str, Any]) -> Arguments:
        try:
            return self.arguments.model_validate({name: value for name, value in given.items() if value is not None})
        except ValidationError as error:
            faults = [f"`{'.'.join(map(str, each['loc']))[:40]}`: {each['msg'].lower()}" for each in error.errors()[:5]]
            names = ", ".join(field.alias or name for name, field in self.arguments.model_fields.items())
            raise MnemoError(f"{'; '.join(faults)}. `{self.name}` takes: {names or 'nothing'}") from None


def one_of(choices: Iterable[str], description: str) -> Any:
    """An optional field that lists its choices, but leaves checking them to the code that the command line uses."""
    return Field(None, description=description, json_schema_extra={"enum": [*choices]})


class ResultSchema(GenerateJsonSchema):
    """Leaves out titles, which only repeat the names and cost a model's context."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def model_schema(self, schema: Any) -> Json:
        return {key: value for key, value in super().model_schema(schema).items() if key != "title"}


class ArgumentSchema(ResultSchema):
    """Leaves out null as a type and a default, since several clients cannot read `anyOf` with null."""

    def nullable_schema(self, schema: Any) -> Json:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: Any) -> Json:
        return {key: value for key, value in super().default_schema(schema).items() if value is not None}
