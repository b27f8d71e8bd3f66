"""What a view's rule and source say of it. None of this runs the view, and all of it is a hint."""

from __future__ import annotations

import inspect
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from flask import Flask
from werkzeug.routing import Rule

from .._source import names_in, source_of, statement_of
from .._views.exposed import allowed_methods, declared_input, fitting_methods, handler_of
from .descriptions import about_field
from .statement import FORM, JSON, Statement
from .tools import BOOL, FLOAT, INT, STR, Code, Member
from .words import ACTS, EDITS, EMPTY, VERBS, Words, nouns_in, words_of

#: The names of values that say which record is meant.
KEY = re.compile(r"(^|[_-])(id|pk|key|slug|index|name)$|[a-z]I[dD]$")
PASSWORD = re.compile(r"pass(word|wd|phrase)|(^|[_-])(pwd?|pass)\d?$", re.IGNORECASE)
#: The fields that carry a token or the way back, and so nothing that a person decides.
PLUMBING = re.compile(r"csrf|xsrf|token$|^(next|_method|(re(direct|turn))(_?(to|url))?)$", re.I)

_SIGNING = re.compile(
    r"(^|[/._-])(log|sign)[_-]?(in|on|out|off)([_-](post|submit|user|view|page))?/?$", re.IGNORECASE
)
_CHANGES_USER = re.compile(
    r"""\blog(in|out)_user\( | \b(un)?set_\w+_cookies\(
    | (?<![.\w])session (\.clear\( | \.pop\(['"](user(_?id|name)?|uid|logged_in)['"]
        | \[['"](user(_?id|name)?|uid|logged_in)['"]\]\s*=[^=])""",
    re.VERBOSE,
)
_WRITING = {"commit", "delete", "remove", "unlink"}
#: A page may use these to read, but a view that only redirects has nothing to read for.
_MAYBE_WRITING = {"append", "execute", "flash", "pop", "save"}
#: A view with one of these in its name does more than search.
_BESIDE_SEARCHING = VERBS | {"and", "replace", "save"}
_ANSWERING = re.compile(r"render|template|jsonify|^send_")
_READS_INPUT = re.compile(r"request\.(args|form|files|values)|\.data\b|populate_obj")
_READS_JSON = re.compile(r"request\.(json|data|get_data)\b")
_TYPES = {"int": INT, "float": FLOAT, "bool": BOOL}


class View:
    """The function that answers one method of a rule."""

    def __init__(self, app: Flask, rule: Rule, method: str) -> None:
        self.rule, self.endpoint, self.method = rule, str(rule.endpoint), method
        self.function: Any = app.view_functions[rule.endpoint]
        self._handler = handler_of(self.function, method)
        self._names = names_in(self._handler)
        self._rules = list(app.url_map.iter_rules(rule.endpoint))
        self.methods = allowed_methods(self._rules)
        self.blueprint, _, name = self.endpoint.rpartition(".")
        self.words = words_of(name)

    def __str__(self) -> str:
        return f"{self.method} {self.rule.rule}"

    @cached_property
    def source(self) -> str:
        return source_of(self._handler)

    @cached_property
    def statement(self) -> Statement:
        return Statement(statement_of(self._handler))

    @property
    def texts(self) -> list[str]:
        """Its source, and the texts of its module that it names, such as a template."""
        module = getattr(inspect.unwrap(self._handler), "__globals__", {})
        return [self.source, *(module[n] for n in self._names if type(module.get(n)) is str)]

    @property
    def has_docstring(self) -> bool:
        """Whether there is one that can describe a tool, and is not only a list of parameters."""
        text = (self._handler.__doc__ or "").strip()
        return text[:1].isalpha() and not self._handler.__module__.startswith("flask")

    @property
    def has_own_function(self) -> bool:
        """Whether its function answers no other method."""
        return len(self.methods) == 1 or self._handler is not self.function

    @property
    def names_a_record(self) -> bool:
        """Whether the URL ends with a variable, or with one and a word such as "edit"."""
        *_, variable, rest = ["", *re.split(r"<(?:[^>]*:)?(\w+)>", self.rule.rule)]
        is_last = (EDITS | EMPTY).issuperset(words_of(rest))
        return variable not in ("", "page") and is_last and "list" not in self.words

    @property
    def variables(self) -> list[str]:
        """The URL variables, in their order."""
        rules = (rule.rule for rule in self._rules if self.method in (rule.methods or ()))
        return list(dict.fromkeys(re.findall(r"(\w+)>", " ".join(rules))))

    @property
    def required_variables(self) -> list[str]:
        """Those that each of its rules has."""
        return [name for name in self.variables if all(f"{name}>" in r.rule for r in self._rules)]

    @property
    def path_words(self) -> Words:
        """What the last part of its path that names anything names."""
        parts = reversed(re.sub(r"<[^>]*>|/v\d+", "", self.rule.rule).split("/"))
        return next(filter(None, (nouns_in(words_of(part)) for part in parts)), [])

    @property
    def input_names(self) -> Iterator[str]:
        yield from (*self.values_read(FORM), *self.json_read())
        for schema in self.declared_input:
            is_pydantic = hasattr(schema, "model_fields")
            instance = schema() if isinstance(schema, type) and not is_pydantic else schema
            yield from schema.model_fields if is_pydantic else getattr(instance, "load_fields", ())

    @property
    def signs_in_or_out(self) -> bool:
        is_named = _SIGNING.search(self.endpoint) or _SIGNING.search(self.rule.rule)
        return bool(is_named or (_CHANGES_USER.search(self.source) and not self._is_also_a_page))

    @property
    def acts_on_get(self) -> bool:
        """Whether this is a GET that changes something, as a link to delete does."""
        if self.method != "GET" or self._is_also_a_page:
            return False
        writes = not self._names.isdisjoint(_WRITING)
        if not self.only_redirects:
            return writes and not ACTS.isdisjoint(self.words)
        writes |= not self._names.isdisjoint(_MAYBE_WRITING)
        # A helper may do the writing, of which the view's own code then shows nothing.
        return writes or bool(self.variables) or not VERBS.isdisjoint(self.words)

    @property
    def only_redirects(self) -> bool:
        """Whether it gives no page, so that there is no point in requesting it."""
        return self.statement.only_redirects

    @property
    def is_search(self) -> bool:
        """Whether it is named for searching alone, renders a page and shows no sign of writing."""
        is_named = "search" in self.words and _BESIDE_SEARCHING.isdisjoint(self.words)
        writes = not self._names.isdisjoint({*_WRITING, "add", "save"})
        return is_named and self._answers and not (writes or self.only_redirects)

    @property
    def commits_on_get(self) -> bool:
        return self.methods == {"GET"} and "commit" in self._names

    @property
    def reads_json(self) -> bool:
        return "get_json" in self._names or bool(_READS_JSON.search(self.source))

    @property
    def reads_whole_form(self) -> bool:
        """Whether it gives the form's values to something else, which knows their names."""
        return "validate_on_submit" in self._names or "request.form" in self.source

    @property
    def reads_input(self) -> bool:
        return self.reads_json or bool(_READS_INPUT.search(self.source))

    @property
    def _answers(self) -> bool:
        return any(map(_ANSWERING.search, self._names))

    @property
    def _is_also_a_page(self) -> bool:
        """Whether this is the GET of a view that tells its GET from its POST."""
        if self.only_redirects:
            return False
        tells_apart = not self._names.isdisjoint({"method", "validate_on_submit", "is_submitted"})
        # A GET has no form, so a view may tell by that.
        tells_apart |= self._answers and not self._names.isdisjoint({"form", "files", "validate"})
        return self.method == "GET" and len(self.methods) > 1 and tells_apart

    @cached_property
    def declared_input(self) -> list[Any]:
        """The schemas that it states through flask-smorest or APIFlask."""
        return [schema for _, schema in declared_input(self._handler)]

    def method_option(self, is_read: bool, has_body: bool) -> dict[str, Any]:
        """``method=``, if the tool's other options leave that open."""
        fitting = fitting_methods(self.methods, "read_only" if is_read else "write", has_body)
        return {} if fitting == [self.method] else {"method": self.method}

    def values_read(self, part: str) -> dict[str, Member]:
        """What the view's own code reads of ``ARGS`` or ``FORM``, by name."""
        members: dict[str, Member] = {}
        for name, how, converter in self.statement.values_read(part):
            if not PLUMBING.search(name):
                kind, about = _TYPES.get(converter, STR), about_field(name)
                members.setdefault(name, Member(name, kind, how == "getlist", how != "item", about))
        return members

    def json_read(self) -> dict[str, Member]:
        """The same of its JSON. This is empty unless all of the names are known."""
        if not self.statement.reads_only_by_name(JSON):
            return {}
        members: dict[str, Member] = {}
        for name, how, converter in self.statement.values_read(JSON):
            # Only a PATCH sends no null for what the agent leaves out, and null may erase a value.
            is_optional = how == "get" and self.method == "PATCH"
            kind = _TYPES.get(converter, BOOL if name.startswith(("is_", "has_")) else Code("Any"))
            members.setdefault(name, Member(name, kind, False, is_optional, about_field(name)))
        return members


def views_of(app: Flask) -> Iterator[View]:
    """The app's own views, by their paths. Those of files and of this extension are not."""
    for rule in sorted(app.url_map.iter_rules(), key=lambda rule: rule.rule):
        if is_apps_own(app, rule):
            yield from (View(app, rule, method) for method in sorted(allowed_methods([rule])))


def is_apps_own(app: Flask, rule: Rule) -> bool:
    endpoint = str(rule.endpoint)
    is_ours, is_static = endpoint.startswith("webmcp."), endpoint.rpartition(".")[2] == "static"
    return endpoint in app.view_functions and not (is_ours or is_static)
