"""Name each tool with a verb and a subject, from its endpoint, its records and its button."""

from __future__ import annotations

from collections.abc import Iterator

from .action import Action
from .reading import Reading
from .words import EMPTY, VERBS, Words, as_many, as_one, nouns_in, words_of

#: Such a variable's name says nothing of its records.
_ANY_LIST = ("data", "items", "pagination", "results", "rows")
_OF_ONESELF = ("account", "preferences", "profile", "settings")
_METHOD_VERBS = {"PUT": "update", "PATCH": "update", "DELETE": "delete"}
_MAX_WORDS = 3


def name_of_read(reading: Reading) -> tuple[str, Words]:
    view, main = reading.view, reading.main_member
    subject = nouns_in(view.words)
    if main is None:
        # In a page's name, a word such as "archive" or "export" is a noun.
        subject = subject or view.path_words or [word for word in view.words if word in VERBS]
        subject = subject or nouns_in(words_of(reading.heading))[:_MAX_WORDS]
        is_list = "list" in view.words or (not reading.is_of_one and as_one(subject) != subject)
    else:
        is_list = main.is_list
        noun = [] if main.name in _ANY_LIST else nouns_in(words_of(main.name))
        noun = noun or reading.record_words
        noun = as_many(noun) if is_list and noun != subject else noun
        # The page "explore" lists posts, and the page "archives" lists just those.
        if not subject or (is_list and as_one(subject) == subject and noun != subject):
            subject = [word for word in subject if word not in as_one(noun) + noun][:1] + noun
    if "search" in view.words:
        return "search", subject or ["site"]
    subject = subject or [*nouns_in(words_of(view.blueprint)), "home", "page"]
    return (
        ("list", subject)
        if is_list
        else ("read", as_one(subject) if reading.is_of_one else subject)
    )


def name_of_write(action: Action, readings: list[Reading], *, is_sole: bool) -> tuple[str, Words]:
    """:param is_sole: Whether it is its view's only write, so that the view's name is its own."""
    verb, words = _verb(action), action.view.words
    if action.results:
        return "search", nouns_in(words) or action.view.path_words or ["site"]
    if is_sole and words[:1] == [verb] and words[1:2] in (["to"], ["from"]):
        return verb, words[1 : _MAX_WORDS + 1]
    candidates = (
        [word for word in nouns_in(place) if word != verb]
        for place in _subjects(action, readings, verb, is_sole)
    )
    subject = next(filter(None, candidates), [])[:_MAX_WORDS]
    is_views_own = verb in action.view.words and subject == nouns_in(action.view.words)
    return verb, subject if is_views_own else as_one(subject)


def subject_of_page(action: Action, readings: list[Reading]) -> Words:
    """What the records of an action's page are called."""
    page = action.page
    found = (each.record_words for each in readings if page and each.view.endpoint == page.endpoint)
    return next(found, []) or (page.path_words if page else [])


def _verb(action: Action) -> str:
    view, of_variant = action.view, words_of(" ".join(action.variant))
    of_caption = words_of(action.caption)
    if verb := next((w for w in (*of_variant, *view.words, *of_caption) if w in VERBS), None):
        return {"new": "create", "done": "complete"}.get(verb, verb)
    if view.method in _METHOD_VERBS:
        return _METHOD_VERBS[view.method]
    if not (action.fields or action.json or view.declared_input):
        # A lone button's view is named for what it does, by a verb that we do not know.
        return next(iter(nouns_in([*of_variant, *view.words, *of_caption])), "submit")
    if len(of_caption) > 1 and of_caption[0] not in EMPTY and action.caption.isascii():
        return of_caption[0]  # A button's words begin with a verb, as "Place order" does.
    return "update" if action.is_filled_in or set(view.words) & set(_OF_ONESELF) else "add"


def _subjects(action: Action, readings: list[Reading], verb: str, is_sole: bool) -> Iterator[Words]:
    """Where a write's subject may be found, from the most telling place down."""
    view, of_caption = action.view, words_of(action.caption)
    of_form = [
        of_caption if verb in of_caption else [],
        words_of(action.form_class.name) if action.form_class else [],
    ]
    keys = [*view.variables, *(key.name for key in (*action.keys, *action.query))]
    of_keys = [words_of(name)[:-1] for name in reversed(keys) if name.endswith("_id")]
    yield words_of(" ".join(action.variant))
    # A verb that only the button has goes with the button's own noun.
    if is_sole and (verb in VERBS or verb in view.words):
        yield from (view.words, *of_form, view.path_words, *of_keys)
    else:
        yield from (*of_form, *of_keys, view.words, view.path_words)
    yield subject_of_page(action, readings)
    yield from (each.record_words for each in readings if each.view.blueprint == view.blueprint)
    yield words_of(view.blueprint)
