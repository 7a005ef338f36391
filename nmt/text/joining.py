"""The text between translated sentences: copied, but with spaces as the target language has them."""

import re

UNSPACED_LANGUAGES = {"ja", "jpn", "zh", "zho", "cmn", "yue", "wuu", "lzh"}
CLOSING_TAGS = re.compile(r"(?:</[^<>]*>)*")
# Sentences of one paragraph have at most tags and spaces between them.
BETWEEN_SENTENCES = re.compile(r"(?:<[^<>]*>|[ \u3000])*")
SPACE_OUTSIDE_TAGS = re.compile(r"(<[^<>]*>)|[ \u3000]")
SENTENCE_END = re.compile(r"[。！？，、；：][」』）”]*$")


def gap_between(gap: str, source_before: str, target_before: str, target_lang: str) -> str:
    """`gap` stood between two segments. The first of them was `source_before`, and is `target_before`."""
    if not BETWEEN_SENTENCES.fullmatch(gap):
        return gap
    bare = SPACE_OUTSIDE_TAGS.sub(lambda match: match[1] or "", gap)
    if re.split("[-_]", target_lang)[0].lower() in UNSPACED_LANGUAGES:
        return bare if SENTENCE_END.search(target_before[-8:]) else gap
    if bare != gap or (gap and not SENTENCE_END.search(source_before[-8:])):
        return gap.replace("\u3000", " ")
    closing = CLOSING_TAGS.match(gap)
    assert closing
    return f"{closing[0]} {gap[closing.end() :]}"
