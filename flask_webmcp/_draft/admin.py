"""Draft the tools of a Flask-Admin model view, which are the same five for any model."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from .._integrations import flask_admin, wtforms
from .._integrations.wtforms_fields import declarations
from .descriptions import about_field, about_tool
from .pages import Page
from .records import is_secret, scalar_type
from .report import Report
from .tools import (
    BOOL,
    INT,
    STR,
    TEXT,
    TICK,
    AdminForm,
    Member,
    Model,
    Tool,
    page_number,
    record_model,
)
from .views import PASSWORD
from .words import Words, as_many, class_name, words_of

_SHOWS_SECRET = "its text has a column with a password or another secret"


def admin_tools(page: Page, report: Report) -> Iterator[Tool]:
    """The tools that the view allows the visitor. They stay on the view's own pages."""
    admin, blueprint = page.view.function.__self__, page.view.blueprint
    noun = words_of(getattr(admin.model, "__name__", blueprint)) or ["record"]
    rows = list(page.variables["data"]) if flask_admin.is_list_page(page.variables) else []
    has_number = bool(rows) and all(type(getattr(row, "id", None)) is int for row in rows)
    key = Member("id", INT if has_number else STR, description=f"The {' '.join(noun)}'s id.")
    record = Model(class_name(*noun, "key"), class_name(*noun, "admin key"), (key,))

    def tool(view: str, verb: str, **options: Any) -> Tool:
        is_read, subject = verb in ("list", "read"), as_many(noun) if verb == "list" else noun
        description = about_tool(verb, subject, is_of_one=True).replace(".", " in the admin area.")
        endpoint, name = f"{blueprint}.{view}_view", "_".join([verb, *subject])
        method, options = "GET" if is_read else "POST", options | {"scope": "blueprint"}
        return Tool(endpoint, method, is_read, name, description, options)

    query = [page_number(first=0)]
    if admin.column_searchable_list:
        query.append(Member("search", STR, False, True, about_field("search")))
    listed = _rows(page, rows, noun) if has_number else None
    paging = Model("AdminQuery", "AdminPaging", tuple(query))
    if listed:
        yield tool("index", "list", query=paging, returns=listed)
    elif any(is_secret(name) for name, _ in admin.get_list_columns()):
        report.leave_out(f"{blueprint}.index_view", _SHOWS_SECRET)
    else:
        as_text = tool("index", "list", query=paging, text="table.model-list")
        as_text.notes.append("gives the table's text, because no rows with a numeric id were seen")
        yield as_text
    if admin.can_view_details and any(is_secret(name) for name, _ in admin.get_details_columns()):
        report.leave_out(f"{blueprint}.details_view", _SHOWS_SECRET)
    elif admin.can_view_details:
        yield tool("details", "read", query=record, text="table")
    if admin.column_filters or any(name != "delete" for name, _ in admin.get_actions_list()[0]):
        report.leave_out(f"The filters and actions of {blueprint}", "they are sent by scripts")
    for verb, options in (
        ("create", {}),
        ("edit", {"query": record, "edit": True}),
        ("delete", {}),
    ):
        if not getattr(admin, f"can_{verb}"):
            continue
        form = AdminForm(blueprint, f"get_{verb}_form")
        if _has_password(getattr(admin, form.method)()):
            report.leave_out(f"{blueprint}.{verb}_view", "it takes a password")
        else:
            yield tool(verb, verb, form=form, **options)


def _rows(page: Page, rows: list[Any], noun: Words) -> Model:
    """Flask-Admin prints the list's columns from Python, so the trace does not have them."""
    members = {"id": Member("id", INT)}
    formatted = page.view.function.__self__.column_formatters or ()
    for name, _label in page.variables["list_columns"]:
        if is_secret(name) or not all(hasattr(row, name) for row in rows):
            continue
        values = [value for row in rows if (value := getattr(row, name)) is not None]
        if any(isinstance(value, list) for value in values):
            members[name] = Member(name, TEXT, is_list=True)
        elif (kind := scalar_type(values)) is None:
            members[name] = Member(name, TEXT, is_optional=True)
        else:
            members[name] = Member(name, TICK if kind == BOOL and name not in formatted else kind)
    row = record_model(class_name(*noun), tuple(members.values()))
    listed = Member("data", row, is_list=True, renamed="_".join(as_many(noun)))
    return Model(f"{row.name}List", f"{row.name}AdminList", (listed,))


def _has_password(form_class: type) -> bool:
    fields = declarations(form_class).items()
    return any(
        PASSWORD.search(n) or wtforms.is_a(f.field_class, "PasswordField") for n, f in fields
    )
