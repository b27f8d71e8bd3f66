"""Put the agent's values into a page's form, and keep the rest of it as it is."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from .._html.choices import options_of
from .._html.constraints import broken_constraint, missing_value, skips_constraints, untypable
from .._html.controls import VALUELESS_KINDS, Control
from .._html.values import crlf, setting, submitted, untouched_values
from .._integrations import htmx, wtforms
from .._protocol import FileField, Json
from .._schema import Rejected
from .choices import choose, nearest
from .options import Options
from .page_form import FormPage, Submission, Unusable
from .parts import Shape
from .slots import Entry, Path, entries

#: What may be a record's key, as an editor's text is not.
_KEY = re.compile(r"[\w.:@/+=-]+")
#: The names that stand for a form's own record. One such as ``author_id`` may be a field of it.
_OWN_KEYS = ("id", "pk")
_NOT_STATED = "The page does not state a value for it, so nothing was sent. Give it."
_LOCKED = "The page does not let this person set it. Leave it out."
_NO_SUCH_ROW = "The page offers this person no form with that value."


class Filled(NamedTuple):
    url: str
    fields: list[tuple[str, str | None]]
    multipart: bool
    files: list[FileField]
    #: The values and the labels of the options that were chosen, by their place in the input.
    choices: dict[Path, dict[str, str]]


def fill_page(
    page: FormPage, url: str, options: Options, shape: Shape, values: Json, shown: Mapping[str, Any]
) -> Filled:
    """Fill in the form that the page would send to ``url``, which is absolute.

    :param shown: The fields of the WTForms forms that the view gave its template, by name.
    """
    given = list(entries(shape.slots or (), values))
    ways = page.submissions(url, shape, given, options.button)
    first, *others = (
        _Filler(way, shape, given, shown, options.edit, page.has_scripts, len(ways) > 1).fill()
        for way in ways
    )
    if any(other != first for other in others):
        raise Unusable("has several forms for it, which send different values")
    return first


class _Filler:
    """One form while it is filled in.

    :param is_row: Whether it is one of several alike, as in a list of records.
    """

    def __init__(
        self,
        way: Submission,
        shape: Shape,
        entries: list[Entry],
        shown: Mapping[str, Any],
        edit: bool,
        has_scripts: bool,
        is_row: bool,
    ) -> None:
        self._way, self._shape, self._entries = way, shape, entries
        self._shown, self._edit, self._is_row = shown, edit, is_row
        self._has_scripts = has_scripts or way.by_htmx
        #: The hidden input that may have named the form's record, and that the agent has changed.
        self._changed_key: str | None = None
        #: The WTForms fields that will read the request.
        self._readers = {**shape.fields, **shown}
        self._values = untouched_values(way.form)
        self._choices: dict[Path, dict[str, str]] = {}
        self._controls: dict[str, list[Control]] = {}
        for control in way.form.controls:
            if control.kind == "file" or control.kind not in VALUELESS_KINDS:
                self._controls.setdefault(control.get("name"), []).append(control)

    def fill(self) -> Filled:
        way = self._way
        # A list's rows replace those of the page, which may have fewer.
        rows: list[tuple[str, str | None]] = []
        problems: dict[str, str] = {}
        for entry in self._entries:
            try:
                if entry.is_in_list:
                    texts = self._texts(entry, self._controls.get(entry.first_name, []))
                    rows += [(entry.name, text) for text in texts]
                elif entry.value is not None:
                    self._put(entry)
            except Rejected as rejected:
                problems |= rejected.fields
        problems = self._broken_constraints() | self._keep_the_rest() | problems
        if problems:
            raise Rejected(problems)

        fields = [*submitted(self._values, way.button), *rows]
        if not way.by_htmx:
            fields = [(name, text and crlf(text)) for name, text in fields]
        inputs = [c for c in self._values if c.kind == "file" and not c.disabled and c.get("name")]
        encoding = htmx.encoding_of(way.form.element) or setting(way.form, way.button, "enctype")
        is_multipart = encoding.lower() == "multipart/form-data"
        files = list(map(self._file, inputs))
        if files and self._is_only_for_files:
            files[0] = {**files[0], "required": True}
        return Filled(way.url, fields, is_multipart, files, self._choices)

    @property
    def _is_only_for_files(self) -> bool:
        """Whether the form has one file to choose, and nothing else that a person could mean."""
        kinds = [group[0].kind for name, group in self._controls.items() if name]
        has_one_button = len(self._way.form.submit_buttons) <= 1
        return has_one_button and [kind for kind in kinds if kind != "hidden"] == ["file"]

    def _put(self, entry: Entry) -> None:
        """Give the page's controls one of the agent's values."""
        if entry.slot.kind == "list":
            rows = re.compile(rf"{re.escape(entry.name + entry.slot.format)}\d")
            self._values = {c: v for c, v in self._values.items() if not rows.match(c.get("name"))}
            return
        controls = self._controls.get(entry.name, [])
        # A hidden input beside a checkbox or a list gives the value for when nothing is chosen.
        own = [control for control in controls if control.kind != "hidden"] or controls
        free = [control for control in own if not self._is_locked(control, entry)]
        if not free:
            current = [text for control in controls for text in self._values[control]]
            if entry.texts(self._readers) not in (current, [control.value for control in own]):
                is_hidden = own and own[0].kind == "hidden"
                raise entry.refuse(_NO_SUCH_ROW if is_hidden else _LOCKED)
        elif entry.slot.kind == "check" and free[0].kind == "checkbox":
            self._values[free[0]] = [free[0].value] if entry.value else []
        elif free[0].kind in ("checkbox", "radio"):
            texts = self._texts(entry, free)
            if free[0].kind == "radio" and not texts and any(self._values[box] for box in free):
                raise entry.refuse("The page does not let this person clear it. Give a choice.")
            self._values |= {box: [box.value] if box.value in texts else [] for box in free}
        else:
            first, texts = free[0], self._texts(entry, free)
            if first.kind == "hidden" and _KEY.fullmatch(first.value) and texts != [first.value]:
                self._changed_key = entry.name
            self._values |= {control: [] for control in free} | {first: texts}

    def _is_locked(self, control: Control, entry: Entry) -> bool:
        if control.kind == "hidden" and control.value and not control.disabled:
            # A person changes it only through a script, and never to reach another row's record.
            is_listed = entry.path[0] not in self._shape.unlisted
            # A list may have only one row for now, and nearly every layout has a script.
            may_name_row = control.value != "0" and (not self._edit or entry.name in _OWN_KEYS)
            return self._is_row or may_name_row or not (is_listed and self._has_scripts)
        return control.disabled or control.is_readonly

    def _texts(self, entry: Entry, controls: list[Control]) -> list[str]:
        options = options_of(controls)
        if options is None or (entry.slot.kind == "check" and controls[0].kind == "checkbox"):
            texts = entry.texts(self._readers)
            is_picked = controls and controls[0].kind in ("time", "datetime-local")
            if is_picked and entry.first_name not in self._readers:
                # A person's browser leaves out seconds that are zero.
                return [re.sub(r"(:\d\d):00$", r"\1", text) for text in texts]
            return texts
        is_boolean = isinstance(entry.value, bool)
        # A script may add options to a field that takes any value.
        takes_any = not getattr(self._readers.get(entry.first_name), "validate_choice", True)
        chosen = {}
        for text in [str(entry.value).lower()] if is_boolean else entry.texts(self._readers):
            if (value := choose(entry, text, options)) is not None:
                chosen[value] = options[value] or value
            elif takes_any:
                chosen[text] = text
            elif text.strip() or controls[0].kind == "select":
                raise entry.refuse(nearest(text, options))
        if not is_boolean:
            self._choices[entry.path] = chosen
        return list(chosen)

    def _broken_constraints(self) -> dict[str, str]:
        """What a browser would refuse in the tool's fields. A WTForms field checks itself."""
        problems: dict[str, str] = {}
        for entry in (each for each in self._entries if each.first_name not in self._readers):
            controls = self._controls.get(entry.name, [])
            whole_field = [text for control in controls for text in self._values.get(control, ())]
            for control in controls:
                if control.kind == "hidden" or control.disabled or control.is_readonly:
                    continue
                texts = whole_field if control.kind == "radio" else self._values.get(control, [])
                if message := self._objection(control, texts, is_given=entry.value is not None):
                    problems |= entry.refuse(message).fields
        return problems

    def _objection(self, control: Control, texts: list[str], *, is_given: bool) -> str | None:
        is_typed = is_given and control.kind not in ("checkbox", "radio", "select")
        for text in texts if is_typed else ():
            if message := untypable(control, text):
                return message
        if skips_constraints(self._way.form, self._way.button):
            return None
        return broken_constraint(control, texts) if is_given else missing_value(control, texts)

    def _keep_the_rest(self) -> dict[str, str]:
        """Make the values that the agent left alone exact, and name those that are not known."""
        own = {entry.name: entry for entry in self._entries if not entry.is_in_list}
        problems: dict[str, str] = {}
        for name, controls in self._controls.items():
            entry, control = own.get(name), controls[0]
            is_given = entry is not None and entry.value is not None
            if is_given or not name or control.disabled or control not in self._values:
                continue
            as_shown = self._values[control]
            message = self._make_exact(control) if len(controls) == 1 else None
            is_unchanged = self._values[control] == as_shown
            if is_unchanged and self._is_unstated(controls, entry is not None):
                message = _NOT_STATED
            is_listed = entry is not None and entry.path[0] not in self._shape.unlisted
            if self._changed_key and is_listed and any(any(self._values[c]) for c in controls):
                message = f"The page has its value for another {self._changed_key}. Give it."
            # A value in a list's row can be given only with the whole list.
            lists = (e for e in own.values() if e.slot.kind == "list" and name.startswith(e.name))
            owner = entry or next(lists, None)
            if message and owner:
                problems |= owner.refuse(message).fields
            elif message:
                raise Unusable(f"does not state the value of {name!r}. Add that to the tool's form")
        return problems

    def _make_exact(self, control: Control) -> str | None:
        """Undo the page's rounding, or say why the agent must give the value."""
        field, texts = self._shown.get(control.get("name")), self._values[control]
        if field is None or len(texts) != 1 or control.is_readonly:
            return None
        if (exact := wtforms.exact_text(field, control.value, texts[0])) is not None:
            self._values[control] = [exact]
        elif field.default is not None and not self._edit:
            pass  # The value is the default of a new record, such as the present time.
        elif wtforms.validator(field, "DataRequired"):
            # WTForms keeps the record's value for a field that is not sent, or else refuses.
            self._values[control] = []
        else:
            return f"Saving would round its current value to {texts[0]}. Give it, if that is meant."
        return None

    def _is_unstated(self, controls: list[Control], is_own: bool) -> bool:
        """Whether the markup leaves a value open, which a script may fill in for a person.

        A browser may send a guess in its place, such as a list's first option, or else nothing.

        :param is_own: Whether the value is a parameter of the tool.
        """
        control, field = controls[0], self._shown.get(controls[0].get("name"))
        # A script may fill a hidden field, whatever the view knows of it.
        has_say = field is not None and not wtforms.is_a(field, "HiddenField")
        has_data = wtforms.has_data(field) if has_say else None
        is_blank = not any(text for each in controls for text in self._values[each])
        may_be_set = self._edit and self._has_scripts
        if control.kind == "select" and not control.has("multiple"):
            if any("selected" in option.element.attrs for option in control.options):
                return False
            is_guess = not is_blank and len(control.options) > 1
            is_open = is_blank
        elif control.kind == "hidden" and len(controls) == 1:
            is_guess, is_open = not control.has("value") and has_data is None, is_blank
        else:
            is_guess = control.kind == "color" and control.value.strip()[:1] not in ("", "#")
            is_open = is_blank and control.kind == "radio"
        if is_guess:
            return is_own or may_be_set
        if has_data is not None:
            return has_data and is_blank and control.kind not in ("password", "file")
        return is_open and is_own and may_be_set

    def _file(self, control: Control) -> FileField:
        name = control.get("name")
        declared = {file["name"]: file for file in self._shape.files}
        return declared.get(name) or FileField(
            name=name,
            label=control.label,
            accept=control.get("accept"),
            multiple=control.has("multiple"),
            required=control.has("required"),
        )
