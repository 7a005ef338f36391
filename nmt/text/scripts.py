"""Which scripts put spaces between words, as parts for regular expressions."""

# The blocks of scripts written without spaces: Thai, Lao, Myanmar, Khmer, kana and Han.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
    "\uff66-\uff9f\U00020000-\U0003ffff"
)
SPACED_LETTER = rf"(?:(?![{UNSPACED}\uac00-\ud7af])\w)"
