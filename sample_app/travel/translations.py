"""Chinese and Arabic names of places, which the airport data does not have."""

import re
import tomllib
import unicodedata
from collections import defaultdict
from importlib.resources import files

TRANSLATIONS: dict[str, list[str]] = tomllib.loads(
    files(__package__).joinpath("translations.toml").read_text("utf-8")
)

# Arabic letters that people write for one another at the end of a word.
_SAME_LETTERS = str.maketrans("\u0629\u0649", "\u0647\u064a")
# The words for "city" and "international airport", before or after a name.
_GENERAL_WORDS = re.compile("^(مطار|مدينه)|(الدولي|市|(国际|國際)?(机场|機場))$")


def in_english(text: str) -> list[str]:
    """Return the English names that ``text`` translates to. Most have one, and some have none."""
    return _ENGLISH_NAMES.get(_simplify(text), [])


def _simplify(name: str) -> str:
    """Remove what varies between spellings: spaces, vowel marks, hamzas and general words."""
    characters = unicodedata.normalize("NFKD", name).replace("\N{ARABIC TATWEEL}", "")
    letters = "".join(filter(str.isalnum, characters))
    return _GENERAL_WORDS.sub("", letters.translate(_SAME_LETTERS))


def _index_translations() -> dict[str, list[str]]:
    index = defaultdict(list)
    for english, names in TRANSLATIONS.items():
        for name in names:
            index[_simplify(name)].append(english)
    return dict(index)


_ENGLISH_NAMES = _index_translations()
