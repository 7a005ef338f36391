"""The fields of each request and answer. They check the requests, and make the OpenAPI description.

A request's description completes the sentence "Give …" in an error.
"""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, Json, WithJsonSchema
from pydantic.alias_generators import to_camel
from starlette.datastructures import UploadFile

AUTO = "auto"
MOST_ALTERNATIVES = 10

Terms = dict[str, str]


class Keyed(BaseModel):
    api_key: str = Field("", description="the server's key, if it has one")


class DetectRequest(Keyed):
    q: str = Field(description="a text")


class Directed(Keyed):
    source: str = Field(max_length=40, description=f"a code from /languages, or {AUTO}")
    target: str = Field(max_length=40, description="a code from /languages")
    glossary: Terms | Json[Terms] | None = Field(
        None, description='an object of terms and their translations, such as {"dog": "Hund"}'
    )


class TranslateRequest(Directed):
    q: str | list[str] = Field(description="a text, or a list of texts")
    format: Literal["text", "html"] = Field("text", description="text or html")
    alternatives: int = Field(
        0,
        ge=0,
        le=MOST_ALTERNATIVES,
        description=f"a number of other translations, up to {MOST_ALTERNATIVES}",
    )
    links: bool = Field(False, description="true to get the links between the words, or false")


class FileRequest(Directed):
    model_config = ConfigDict(arbitrary_types_allowed=True)
    file: Annotated[UploadFile, WithJsonSchema({"type": "string", "format": "binary"})] = Field(
        description="a file with its name, as multipart/form-data"
    )


class DrawingRequest(Directed):
    q: str = Field(description="a text")
    translation: str | None = Field(None, description="a text to draw in the place of the model's own")


class Answer(BaseModel):
    """A field that is None is left out."""

    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True)


class Error(Answer):
    error: str


class Health(Answer):
    status: Literal["ok"]


class Language(Answer):
    code: str
    name: str


class OfferedLanguage(Language):
    targets: list[str]


class Detection(Answer):
    language: str
    confidence: float = Field(ge=0, le=100)


class TextWarning(Answer):
    kind: str
    message: str


class WordLink(Answer):
    """Each side is a word's start and end in its text, in Unicode code points."""

    source: tuple[int, int]
    target: tuple[int, int]
    confidence: float = Field(ge=0, le=1)


class TranslateAnswer(Answer):
    """For a list of texts, each field is a list with an item for each."""

    translated_text: str | list[str]
    alternatives: list[str] | list[list[str]] | None = None
    detected_language: Detection | list[Detection] | None = None
    warnings: list[TextWarning] | list[list[TextWarning]] | None = None
    links: list[WordLink] | list[list[WordLink]] | None = None


class FileAnswer(Answer):
    translated_file_url: str
    warnings: list[TextWarning] | None = None


class DefaultDirection(Answer):
    source: Language
    target: Language


class FrontendSettings(Answer):
    char_limit: int
    key_required: bool
    files_translation: bool
    supported_files_format: list[str]
    language: DefaultDirection
