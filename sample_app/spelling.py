"""When two spellings are one name.

The database stores the results of :func:`caseless` and :func:`key`, and the gazetteer those of
:func:`key`. A change here needs a migration, and ``scripts/make_gazetteer.py`` to be run again.
"""

import re
import unicodedata

_INVISIBLE = re.compile("[\u00ad\u034f\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]")
# Accents, Arabic vowel marks and apostrophes, which people leave out. Thai and Indic marks stay.
_OPTIONAL = re.compile("[\u0300-\u036f\u0640\u064b-\u065f\u0670'`\u02bb\u02bc\u2018\u2019]")
# Arabic and Persian letters that people write for one another.
_SAME_LETTERS = str.maketrans("\u0629\u0649\u06cc\u06a9", "\u0647\u064a\u064a\u0643")
_SHORT_FORMS = {"saint": "st", "intl": "international"}
# Chinese has no spaces, so each of its characters counts as a word.
_WORD = re.compile(r"[\u3400-\u9fff]|[^ \u3400-\u9fff]+")
# "City", "province" and "international airport" in English, Chinese, Japanese and Arabic.
_GENERAL_WORDS = re.compile(
    r"\b(city|international|airport|مطار|مدينه|الدولي|[国國] [际際]|[机機] [场場]|空 港|[市省])\b"
)


def caseless(text: str) -> str:
    """The text without case, so that "Émile" equals "émile" however the accent was typed."""
    visible = _INVISIBLE.sub("", unicodedata.normalize("NFKC", text))
    return unicodedata.normalize("NFKC", visible.casefold())


def words(text: str) -> tuple[str, ...]:
    """Words without case, accents or punctuation, so that "St. John's" equals "saint johns"."""
    plain = _OPTIONAL.sub("", unicodedata.normalize("NFD", caseless(text)))
    plain = unicodedata.normalize("NFC", plain).translate(_SAME_LETTERS)
    spaced = "".join(letter if is_letter_or_digit(letter) else " " for letter in plain)
    return tuple(_SHORT_FORMS.get(word, word) for word in _WORD.findall(spaced))


def key(text: str) -> str:
    """The words run together, so that "Anne-Marie" equals "Annemarie"."""
    return "".join(words(text)) or caseless(text)


def without_general_words(text: str) -> tuple[str, ...]:
    """The words that name the place, such as "dubai" in "Dubai International Airport"."""
    return tuple(_GENERAL_WORDS.sub("", " ".join(words(text))).split())


def is_letter_or_digit(character: str) -> bool:
    """Unlike ``str.isalnum``, this counts marks, which are the vowels of Hindi and Thai."""
    return unicodedata.category(character)[0] in "LMN"
