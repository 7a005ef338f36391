"""The classes of protected text. Each pattern takes time linear in the line's length."""

import re
from collections.abc import Iterator

from nmt.text.markup import ENTITY
from nmt.text.words import SPACED_LETTER, UNSPACED

_GLUED = "[A-Za-z0-9_]"

CODE = re.compile(
    r"(?::[A-Za-z][\w+.-]{0,30}+(?::[\w+.-]{1,30}+){0,2}:)?"  # a reStructuredText role
    r"(?<!`)(`{1,3}+)(?!`)[^\0]+?(?<!`)\1(?!`)_{0,2}"
)

_IN_URL = r"""[^\s\0<>"`()\[\]“”‘’«»\u3000-\u3004\u3008-\u303f\uff01-\uff20\U0001f000-\U0001faff]"""
URL = re.compile(
    r"(?<![A-Za-z0-9@_-])(?:[A-Za-z][A-Za-z0-9+]{1,20}+://|mailto:|www\."
    r"|(?<!\.)(?:[a-z0-9-]++\.){1,8}(?:com|org|net|edu|gov|io|dev|info)(?![A-Za-z0-9@-]))"
    # Brackets belong to it in pairs, and punctuation at its end does not.
    # Japanese or Chinese that touches a Latin letter is the sentence going on.
    rf"(?:[.,;:!?'*]*+(?:(?![.,;:!?'*]|(?<=[A-Za-z0-9])[{UNSPACED}]){_IN_URL}"
    rf"|\({_IN_URL}*+\)|\[{_IN_URL}*+\]))*+"
)

_IN_ADDRESS = rf"(?:(?![{UNSPACED}\uac00-\ud7af])[\w-])"
EMAIL = re.compile(
    rf"(?<!{_IN_ADDRESS}){_IN_ADDRESS}(?:{_IN_ADDRESS}|[.+%']){{0,63}}+@{_IN_ADDRESS}++(?:\.{_IN_ADDRESS}++)++"
)

# To be filled in on a form.
BLANK = re.compile(r"(?<!\w)__++(?!\w)|_{4,}+|-{4,}+|\.{6,}+|…{3,}+\.*+|\.(?: \.){4,}+")
ENTITIES = re.compile(ENTITY)
SUBTITLE_STYLE = re.compile(r"\{\\[^{}\0]*+\}")  # {\an8}
FOOTNOTE = re.compile(r"\[\^[\w-]++\](?!:)|\[(?:\d++|#[\w-]*+|\*)\]_")  # [^1] and [1]_

# Markdown's and reStructuredText's. Each has three groups: an opening, words to translate, and a closing.
LINK = re.compile(
    r"(?<![A-Za-z0-9_\]\\])(!?\[)([^\[\]]{1,500}+)"
    r"""(\]\((?:[^\s()\0]|\([^\s()]*+\))++(?: "[^"]*+")?\)|\]\[[\w -]*+\])"""
)
EMPHASIS = re.compile(
    rf"(?<![*\\])(?<!{SPACED_LETTER})(?!__\w+__)(\*{{1,3}}+|_{{1,2}}+|~~)(?=[^\s*_~])"
    rf"(.{{1,300}}?)(?<=[^\s\\*_])(\1)(?!\*|{SPACED_LETTER})"
)
# :ref:`a label <target>` and `a label <address>`_. Under another role, one word is a name in a program.
LABELLED = re.compile(
    r"(:(?:ref|term|doc):`|`(?=.*_$)|:[\w:]+:`(?=[^\s<]++ [^<]))([^`<]+?)(\s*<[^<>]++>`_{0,2})"
)

_NAME = rf"\.?{_GLUED}++(?:[.-]{_GLUED}++)*+"  # of a file
_PATH = rf"{_NAME}(?:[/\\]++{_NAME})*+/?"
# It is sought before \n and \t, which C:\temp seems to hold. After "Q:" or "A:", they are more likely.
WINDOWS_PATH = re.compile(rf"(?<!{_GLUED})[C-H]:\\++(?![nrt]\b){_PATH}")
# Code that shows what it is by how it begins: /usr/bin, --dry-run, .gitignore, *.py, @kim and #news.
_BEFORE_MARKED = rf"""(?<![^\s\0("'“「（、。{UNSPACED}])(?<![A-Za-z.,!?]["'])"""
# Right after a tag, a quotation mark or Japanese, a single slash more likely means "or".
_MARKED = (
    rf"(?:(?:~|\.\.?)/(?:\.\./)*+|(?<![\0\"'{UNSPACED}])/|/(?={_NAME}/)|[A-Z]:\\){_PATH}"
    rf"|--[a-z][a-z0-9]*+(?:-[a-z0-9]++)*+(?:={_PATH})?|\*\.[a-z]{_GLUED}*+(?!\*)|[@#][A-Za-z]{_GLUED}++"
)
_TOKEN = re.compile(
    rf"(?:{_BEFORE_MARKED}(?P<marked>{_MARKED})|(?<!{SPACED_LETTER})(?:(?<![^\s\0(])[-.](?=[a-z]))?"
    # A hyphen mostly joins words, but not in my-file.txt or AB-CD-12.
    rf"(?:(?:[a-z0-9]++-){{1,8}}(?={_GLUED}++\.[a-z]\w)|(?:[A-Z]++-){{1,8}}(?=[A-Z]++-\d))?{_GLUED}++"
    rf"(?:(?:[.\\]|::|(?<=[A-Z])-(?=\d)|\+(?=[A-Z])){_GLUED}++|/{_GLUED}++(?=[./]{_GLUED}))*+"
    rf"(?:\(\)|(?<=[A-Z_])\*|(?<=[A-Z])(?:\+\+|#)|==?+(?![^\s.,)]))?)(?!{SPACED_LETTER})"
)
_SIGN_OF_CODE = re.compile(
    r"_(?:(?<=[A-Za-z0-9]_)|[A-Za-z])|[A-Z](?:(?<=[a-z\d+].)|-\d|\+\+|#)|\.(?<=[A-Za-z]\w\.)[a-z]"
    r"|\(\)|\*(?<=[A-Z]\*)|::\w|\\|(?<![^\s\0(])\.[a-z]"
)
_SIGN_OF_MARKED = re.compile(r"[/@#]|--|\*\.")
# A UUID, a MAC or IPv6 address, or U+00E9. Some of the groups may look like words.
_HEX = "[0-9A-Fa-f]"
HEX_GROUPS = re.compile(
    rf"(?<![A-Za-z0-9_.:-])(?=[\d.:-]*+[A-Za-z])(?:U\+{_HEX}++"
    rf"|{_HEX}{{2,}}+(?:(?:(?:::?|-){_HEX}++){{3,}}|(?:[.:]{_HEX}{{2,4}}){{2}}))(?!{SPACED_LETTER})"
)
RELATIVE_PATH = re.compile(
    rf"(?=[a-z])(?<![/.'’-])(?<!{SPACED_LETTER}){_NAME}(?:(?:/{_NAME})++/?|/(?=[\s.,)]|$))(?!{SPACED_LETTER})"
)
# A path that begins with one of these is no choice of words, as read/write is.
FOLDERS = re.compile(
    r"(?:src|lib|bin|usr|etc|var|tmp|opt|dev|docs?|app|pkg|cmd|dist|tests|config|origin|refs|scripts|assets)/"
)
UNITS = "[kmcµn]m|[km]g|m[lL]|[kMGT]i?B|[kMG]?Hz|[kM]Wh?|ms|px|mph|dB|°[CF]|EUR|USD|GBP|JPY|CHF|CNY"
UNIT = re.compile(rf"(?<=\d)[ \u00a0\u202f]?({UNITS})(?:/[a-z]{{1,3}})?\b")

# 3.5, 1,000, 2024-05-17, 12:30, -4, $5, 50% and 1 000 with a no-break space.
# The letters of mp3, v1.2, A.1, 4(b), 10-K and 1.0.0-beta too.
NUMBER = re.compile(
    rf"(?:(?<!{_GLUED})(?:[A-Za-z_]++|[A-Z]\.)(?=\d)"
    rf"|(?<!{SPACED_LETTER})(?<![.,)-])[-+−±#]?[$€£¥]?\.?)?"
    r"(?:\d++\.\d++\.\d++(?:[-+][a-z][a-z\d]*+(?:\.\d++)*+)++"
    r"|\d++(?:(?:[.,:/'’\u00a0\u202f–-]|[A-Za-z_]++)\d++)*+)"
    r"(?:°[CF]\b|[%‰°€]|(?<=:\d\d)Z|(?:\([a-z\d]{1,3}\))++|-[A-Z]\b)?"
)
# Letters after a number are part of a code, as in 4a and 6842e3c, or a word's ending, as in 4th and 10am.
LAST_LETTERS = re.compile(rf"\d([A-Za-z]++)(?!{SPACED_LETTER})")
MAY_HAVE_ENDING = re.compile(r"[$€£¥]?\d{1,4}(?:[.,:–-]\d++)?")

# A bullet, a number, a Markdown heading or quotation, a check box, or a reStructuredText directive.
LIST_MARKER = re.compile(
    r"\s*+(?:(?:[-*+–—·]|#{1,6}|>++|\(?(?:\d{1,3}(?:\.\d{1,3}){0,5}|[a-z]|[ivx]{2,4})[.)]|\(?[A-Z]\)"
    r"|\d{1,3}(?!(?:\.\d{3})++\s)(?:\.\d{1,3}){2,5}"  # 2.4.1, but not the quantity 1.500.000
    r"|\[[ xX\d]\d?\]|\[\^\w++\]:|\.\. [a-z-]++::)\s++"
    r"|[•◦‣⁃▪■●○・※①-⑳]\s*+)++"
)


def identifiers(text: str) -> Iterator[re.Match[str]]:
    """Such as read_line, iPhone, notes.txt, len(), --force, XK-42, 12B, C++ and Ctrl+S."""
    if _SIGN_OF_CODE.search(text) or _SIGN_OF_MARKED.search(text):
        yield from (one for one in _TOKEN.finditer(text) if one["marked"] or _SIGN_OF_CODE.search(one[0]))
