"""Telling an app's messages from the values beside them that only its program reads."""

import re

from nmt.text.languages import is_language_code, suits

# A field of a date's pattern is one letter, repeated: MMM d, yyyy. Some are written together: yyyyMMdd.
_FIELD = r"[yY]{2,4}|M{2,5}|L{2,4}|d{2,4}|D{2,4}|E{2,5}|HH|hh|mm|ss|S{2,3}|Z{2,5}|z{2,4}|X{2,3}"
_DATE_WORD = rf"(?:(?:(?:{_FIELD})T?)++[ZXz]?|[yE]*MMMM?[Ed]*|Do|[yMdDEHhmsaAzZ])(?![A-Za-z])"
_DATE = rf"(?=[^'\[]*(?:{_FIELD}|[Mdh][/:. ][Mdma]))(?:{_DATE_WORD}|'[^']*+'|\[[^]]*+\]|[ ,./:()-])++"
MACHINE_VALUE = re.compile(
    r"true|false|null|undefined|ltr|rtl|(?i:utf-?\d++)"
    r"|(?:application|audio|font|image|multipart|text|video)/[a-z\d*][\w.+*-]*+(?:;.*)?"
    r"|(?:Africa|America|Antarctica|Asia|Atlantic|Australia|Etc|Europe|Indian|Pacific)/[\w/+-]++"
    r"|#[\da-fA-F]{3,8}|(?:rgb|hsl)a?\([^()]*+\)|(?:-?[\d.]++(?:px|r?em|pt|vh|vw) ?)++"
    rf"|{_DATE}"
)
# Under these keys, a single word that is not written as a label names something: "icon": "home".
NAMING_KEY = re.compile(
    r"(?:(?:.*_)?(?:icon|id|url|href|src|class|slug|locale|lang|mime)(?:_(?:name|code|type))?"
    r"|language(?:_code)?|type|kind|key|code|path|route|format|colou?r|theme|variant|size|align|dir|direction"
    r"|mode|target|method|layout|position|font|currency|encoding|charset|time_?zone)s?"
)


def is_prose(value: str, key: str, language: str) -> bool:
    """`key` is the value's path, with dots, and `language` that of the file."""
    if len(value) > 100:
        return True
    # Alone, "no" and "it" are words sooner than they are Norwegian and Italian.
    is_locale = is_language_code(value) and (re.search("[-_][A-Z]", value) or suits(language, value))
    if MACHINE_VALUE.fullmatch(value) or (is_locale and value[:2].islower()):
        return False
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", key.rpartition(".")[2]).lower()
    if not NAMING_KEY.fullmatch(name) or value.lower() == name or not value.isascii():
        return True
    is_one_word = re.fullmatch(r"[\w./:#+-]*\w", value) and not re.fullmatch(r"[A-Z][a-z-]*", value)
    return not (
        is_one_word or (re.search("class|icon", name) and re.fullmatch(r"[a-z\d ]*-[a-z\d -]*", value))
    )
