"""The mark that ends a sentence. A model that has seen only full stops writes one whatever it reads."""

import re

from nmt.tokenizing.usage import SPECIAL

FULL_STOPS = ".。।։።"
# The mark as it stands after Latin letters, and after Chinese or Japanese.
MARKS = {
    mark: (narrow, wide) for narrow, wide in ("?？", "!！", ":：", ",，", ";；") for mark in (narrow, wide)
}
SLOT_AFTER_END = re.compile(rf"[{FULL_STOPS}!?] ?[XYZ{SPECIAL}]$")
NEVER_MARKED = re.compile("[\u0e00-\u0eff]")  # Thai and Lao end a sentence with a space


def wanted_ending(source: str, target: str) -> str | None:
    """What should take the place of the target's last character, if that is a full stop that must go."""
    last, stop = source.rstrip()[-1:], target[-1:]
    if not stop or stop not in FULL_STOPS or target.endswith("..") or len(target) == 1:
        return None
    if last in MARKS:
        return MARKS[last][stop == "。"]
    is_open = (last.isalnum() or last in SPECIAL) and not SLOT_AFTER_END.search(source[-4:])
    return "" if is_open and not NEVER_MARKED.match(last) else None
