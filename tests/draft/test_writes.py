import json

import pytest
from flask import redirect, render_template_string, request
from flask_wtf import FlaskForm
from wtforms import HiddenField, StringField, SubmitField
from wtforms.validators import DataRequired

from flask_webmcp.testing import ToolClient
from tests.apps.drafting import draft
from tests.draft.support import add_page, add_receiver
from tests.support import html

ITEMS = [{"id": 7, "name": "Lamp"}, {"id": 8, "name": "Rug"}]
WTFORM = '<form method="post" action="/save">{% for f in form %}{{ f() }}{% endfor %}</form>'


class NoteForm(FlaskForm):
    text = StringField("Text", [DataRequired()])
    save = SubmitField("Save")
    delete = SubmitField("Delete")
    again = SubmitField("Save and add another")


class NameForm(FlaskForm):
    name = StringField("Name", [DataRequired()])


class OwnedForm(NameForm):
    def __init__(self, owner, **options):
        super().__init__(**options)


def rows(form):
    return "{% for item in items %}{{ item.name }}" + form + "{% endfor %}"


def sent(answer):
    data = answer["data"]
    data["form"].pop("csrf_token", None)
    return {key: value for key, value in data.items() if value}


def test_a_model_is_made_from_the_inputs(app, drafted):
    form = """<form method="post" action="/add">
      <label>Day <input type="date" name="date" required></label>
      <input type="time" name="at"> <input type="number" name="count"> <input name="first-name">
      <input type="number" step="0.01" name="price"> <input type="checkbox" name="is_gift">
      <input type="radio" name="size" value="small"><input type="radio" name="size" value="big">
      <select name="item">
      {% for i in items %}<option value="{{ i.id }}">{{ i.name }}{% endfor %}</select>
      {% for i in items %}<input type="checkbox" name="also[]" value="{{ i.id }}">{% endfor %}
      <input name="fixed" value="x" readonly><input type="hidden" name="source" value="web">
    </form>"""
    add_page(app, "/", "index", form, items=ITEMS)
    add_receiver(app, "/add", "add_order")
    result = drafted("/")
    input = {"date": "2030-04-12", "at": "09:30", "count": 2, "first-name": "A", "price": 1.25}
    input |= {"is_gift": True, "size": "big", "item": "Rug", "also[]": ["7"]}
    assert sent(result.call("add_order", **input))["form"] == {
        **{"date": ["2030-04-12"], "at": ["09:30"], "count": ["2"], "first-name": ["A"]},
        **{"price": ["1.25"], "is_gift": ["on"], "size": ["big"], "item": ["8"], "also[]": ["7"]},
        **{"fixed": ["x"], "source": ["web"]},
    }
    assert 'size: Literal["small", "big"]' in result.stdout
    assert result.call("add_order")["fields"].keys() == {"date", "item"}


def test_each_button_of_a_wtforms_form_is_a_tool(app, drafted):
    add_page(app, "/", "index", WTFORM, form=lambda: NoteForm())
    add_receiver(app, "/save", "save")
    result = drafted("/")
    assert "from tests.draft.test_writes import NoteForm" in result.stdout
    assert result.names() == ["add_note", "delete_note", "read_home_page"]
    assert sent(result.call("add_note", text="A"))["form"] == {"text": ["A"], "save": ["Save"]}
    assert "delete" in sent(result.call("delete_note", text="A"))["form"]


def local_form():
    class Local(NameForm):
        pass

    return Local()


@pytest.mark.parametrize(
    ("make", "code", "name"),
    [
        (lambda: NameForm(prefix="a"), 'form=lambda: NameForm(prefix="a-")', "a-name"),
        (lambda: OwnedForm("someone"), "(BaseModel)", "name"),
        (local_form, "(BaseModel)", "name"),
    ],
)
def test_a_class_is_imported_only_if_that_gives_the_same_form(app, drafted, make, code, name):
    add_page(app, "/", "index", WTFORM, form=make)
    add_receiver(app, "/save", "add_name")
    result = drafted("/")
    assert code in result.stdout
    assert sent(result.call("add_name", name="A"))["form"][name] == ["A"]


@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.parametrize(
    ("rule", "form", "expected"),
    [
        ("/d/<int:id>", 'action="/d/{{ item.id }}"><button>', {"url": {"id": 7}}),
        ("/d", 'action="/d?id={{ item.id }}"><button>', {"query": {"id": "7"}}),
        (
            "/d",
            'action="/d"><input type=hidden name=id value="{{ item.id }}">',
            {"form": {"id": ["7"]}},
        ),
        ("/d", 'action="/d"><button name=id value="{{ item.id }}">', {"form": {"id": ["7"]}}),
    ],
)
def test_the_forms_of_a_lists_rows_are_one_tool(app, drafted, rule, form, expected, count):
    items = ITEMS[-count:]
    add_page(app, "/", "index", rows(f'<form method="post" {form}X</button></form>'), items=items)
    add_receiver(app, rule, "delete_item")
    result = drafted("/")
    items[:] = ITEMS
    assert result.names() == ["delete_item", "list_items"]
    assert sent(result.call("delete_item", id=7)) == expected


def test_hidden_constants_tell_the_forms_of_one_view_apart(app, drafted):
    form = """<form method="post" action="/do"><input type="hidden" name="action" value="ACTION">
      <input type="hidden" name="item_id" value="{{ item.id }}"><button>Go</button></form>"""
    add_page(
        app,
        "/",
        "index",
        rows(form.replace("ACTION", "archive") + form.replace("ACTION", "delete")),
        items=ITEMS,
    )
    add_receiver(app, "/do", "do")
    result = drafted("/")
    answer = result.call("archive_item", action="archive", item_id=8)
    assert sent(answer)["form"] == {"action": ["archive"], "item_id": ["8"]}
    assert result.call("archive_item", action="delete", item_id=8)["status"] == "invalid_input"


def test_a_page_may_need_a_variable_that_its_form_lacks(app, drafted):
    add_page(app, "/", "index", "")
    add_page(
        app,
        "/rooms/<int:room_id>",
        "room",
        rows('<form method="post" action="/d/{{ item.id }}"></form>'),
        items=lambda room_id: ITEMS if room_id == 1 else [],
    )
    add_receiver(app, "/d/<int:item_id>", "delete_item")
    result = drafted("/rooms/1")
    assert sent(result.call("delete_item", room_id=1, item_id=8)) == {"url": {"item_id": 8}}
    assert result.call("delete_item", room_id=2, item_id=8)["status"] == "forbidden"


def test_one_name_for_two_records_is_not_taken_for_one(app, drafted):
    add_page(app, "/", "index", "")
    add_page(
        app,
        "/rooms/<int:id>",
        "room",
        rows('<form method="post" action="/d/{{ item.id }}"></form>'),
        items=ITEMS,
    )
    add_receiver(app, "/d/<int:id>", "delete_item")
    result = drafted("/rooms/7")
    assert sent(result.call("delete_item", id=8)) == {"url": {"id": 8}}
    assert "delete_item opens no page first" in result.stderr


def test_a_row_on_a_later_page_can_be_reached(app, drafted):
    def items():
        return [ITEMS[request.args.get("page", 1, type=int) - 1]]

    add_page(
        app,
        "/",
        "index",
        rows('<form method="post" action="/d/{{ item.id }}"></form>'),
        items=items,
    )
    add_receiver(app, "/d/<int:id>", "delete_item")
    assert sent(drafted("/?page=1").call("delete_item", id=8, page=2))["url"] == {"id": 8}


def test_the_button_that_a_template_shows_in_another_state_is_drafted_too(app, drafted):
    state = {"is_on": False}
    body = """{% if state.is_on %}<form method="post" action="{{ url_for('unfollow') }}"></form>
      {% else %}<form method="post" action="{{ url_for('follow') }}"></form>{% endif %}"""
    add_page(app, "/", "index", body, state=state)
    for name in ("follow", "unfollow", "wipe"):
        app.add_url_rule(f"/{name}", name, lambda: {"done": True}, methods=["POST"])
    result = drafted("/")
    assert result.names() == ["follow", "read_home_page", "unfollow"]
    assert result.call("unfollow")["status"] == "forbidden"
    state["is_on"] = True
    assert result.call("unfollow")["status"] == "ok"


def test_a_link_that_acts_is_a_write_and_is_never_requested(app, drafted):
    items = list(ITEMS)
    add_page(app, "/", "index", rows('<a href="/bin/{{ item.id }}">Throw away</a>'), items=items)

    @app.get("/bin/<int:id>")
    def remove_item(id):
        items.remove(next(item for item in items if item["id"] == id))
        return redirect("/")

    result = drafted("/", "/bin/7")
    assert items == ITEMS
    assert """'Remove an item. Its link says "Throw away".'""" in result.stdout
    assert (result.call("remove_item", id=7)["status"], items) == ("submitted", ITEMS[1:])


def test_a_named_post_only_view_is_drafted_from_its_source(app, drafted):
    add_page(app, "/", "index", "")

    @app.post("/rate/<int:id>")
    def set_rating(id):
        return {"stars": int(request.form["stars"]), "why": request.form.get("why")}

    @app.post("/raw")
    def raw():
        return request.get_json()

    result = drafted("/rate/1", "/raw")
    assert result.call("set_rating", id=1, stars=4)["data"] == {"stars": 4, "why": ""}
    assert "POST /raw: the names in its JSON are not known." in result.stderr


def test_json_is_drafted_from_the_names_that_the_view_reads(app, drafted):
    add_page(app, "/", "index", "")

    @app.post("/forget")
    def delete_note():
        note = json.loads(request.data)
        note = {"id": int(note["noteId"])}
        return dict(note)

    @app.route("/lamp", methods=["PUT"])
    @app.route("/lamp/part", methods=["PATCH"], endpoint="change_lamp")
    def update_lamp():
        data = request.get_json(silent=True) or {}
        return {"name": data.get("name", "Old"), "is_on": data.get("is_on")} if data else {}

    result = drafted("/forget", "/lamp", "/lamp/part")
    assert result.call("delete_note", noteId=7)["data"] == {"id": 7}
    assert result.call("update_lamp")["fields"].keys() == {"name", "is_on"}
    assert result.call("update_lamp", name="New", is_on=True)["data"]["name"] == "New"
    assert result.call("change_lamp", is_on="false")["data"] == {"name": "Old", "is_on": False}


def test_a_json_post_erases_nothing_that_the_agent_left_out(app, drafted):
    add_page(app, "/", "index", "")
    note = {"title": "Old", "body": "Kept"}

    @app.post("/note")
    def update_note():
        note.update(title=request.json.get("title"), body=request.json.get("body"))
        return note

    answer = drafted("/note").call("update_note", title="New")
    assert (note["body"], list(answer["fields"])) == ("Kept", ["body"])


def test_json_that_other_code_reads_or_that_has_a_password_is_left_out(app, drafted):
    add_page(app, "/", "index", "")

    @app.post("/whole")
    def whole():
        data = request.json
        return dict(title=data["title"], **data)

    @app.post("/each")
    def each():
        return {name: request.json.get(name) for name in "ab"} | {"c": request.json["c"]}

    @app.post("/secret")
    def secret():
        return request.json["new_password"]

    result = drafted("/whole", "/each", "/secret")
    assert (result.names(), result.stderr.count("JSON are not known")) == ([], 2)
    assert "POST /secret: it takes a password." in result.stderr


@pytest.mark.parametrize("option", ['<option value="">', "<option selected>"])
def test_what_only_a_script_makes_possible_is_reported(app, drafted, option):
    form = f"""<form method="post" action="/add"><select name="shelf">{option}Choose
      </select><input name="price" placeholder="0.00"><button disabled>Add</button></form>"""
    add_page(app, "/", "index", form)
    add_receiver(app, "/add", "add_item")
    result = drafted("/")
    assert "add_item is refused while its button is disabled" in result.stderr
    assert "add_item cannot choose shelf while the markup has no choice" in result.stderr
    assert ('description="Price."' in result.stdout, "Literal" in result.stdout) == (True, False)


def test_the_same_form_on_several_pages_is_one_tool(app, drafted):
    form = '<form method="post" action="/add"><input name="title">MORE</form>'
    add_page(app, "/", "index", form.replace("MORE", ""))
    add_page(app, "/new", "new", form.replace("MORE", '<input name="body">'))
    add_receiver(app, "/add", "add_note")
    result = drafted("/", "/new")
    assert result.names() == ["add_note", "read_home_page"]
    assert sent(result.call("add_note", body="B"))["form"] == {"title": [""], "body": ["B"]}


def test_a_delete_does_not_take_the_fields_of_its_views_put(app, drafted):
    add_page(app, "/", "index", '<button hx-delete="/tasks/1">Delete</button>')

    @app.route("/tasks/<int:id>", methods=["PUT", "DELETE"])
    def task(id):
        return {"title": request.form["title"] if request.method == "PUT" else None}

    assert drafted("/").call("delete_task", id=1)["data"] == {"title": None}


def test_an_htmx_form_is_found_although_its_page_answers_htmx_with_a_fragment(app, drafted):
    @app.route("/", methods=["GET", "POST"])
    def notes():
        if "HX-Request" in request.headers:
            return {"sent": request.form.get("text")}
        return html('<form hx-post="/"><input name="text"></form>')

    assert drafted("/").call("add_note", text="A")["data"] == {"sent": "A"}


def test_a_button_that_needs_no_field_survives_those_named_by_records(app, drafted):
    body = """<form method="post" action="/cart">
      {% for item in items %}<input name="count_{{ item.id }}" value="1">{% endfor %}
      <button name="update">Update</button><button name="empty">Empty</button></form>"""
    add_page(app, "/", "index", body, items=ITEMS)
    add_receiver(app, "/cart", "cart")
    result = drafted("/")
    assert "empty" in sent(result.call("empty_cart"))["form"]
    assert "POST /cart: the names of its form's fields are made from records." in result.stderr


def test_errors_name_a_prefixed_field_as_the_tool_does(app, drafted):
    @app.route("/", methods=["GET", "POST"])
    def edit_name():
        form = OwnedForm("someone", prefix="p")
        if form.validate_on_submit():
            form.name.errors.append("Taken.")
        return html(
            "<form method=post>{% for f in form %}{{ f }}{{ f.errors }}{% endfor %}", form=form
        )

    assert drafted("/").call("edit_name", **{"p-name": "A"})["fields"] == {"p-name": "Taken."}


@pytest.mark.parametrize(
    ("endpoint", "rule", "caption", "name"),
    [
        ("addToCart", "/go", "Go", "add_to_cart"),
        ("checkout", "/checkout", "Place order", "place_order"),
        ("new", "/movies/new", "Save", "create_movie"),
        ("entries", "/go", "Submit", "add_entry"),
        ("update", "/stories/update", "更新", "update_story"),
    ],
)
def test_names(app, drafted, endpoint, rule, caption, name):
    form = f'<form method="post" action="{rule}"><input name="a"><button>{caption}</button></form>'
    add_page(app, "/", "index", form)
    add_receiver(app, rule, endpoint)
    assert name in drafted("/").names()


def hidden_key(name, more=""):
    key = f'<input type="hidden" name="{name}" value="{{{{ item.id }}}}">'
    return rows(f'<form method="post" action="/d">{key}{more}</form>')


@pytest.mark.parametrize("name", ["item_id", "id"])
def test_a_lone_row_with_the_pages_own_number_still_takes_its_id(app, drafted, name):
    items = ITEMS[:1]
    add_page(app, "/", "index", "")
    add_page(app, "/rooms/<int:room_id>", "room", hidden_key(name), items=items)
    add_receiver(app, "/d", "delete_item")
    result = drafted("/rooms/7")
    items[:] = ITEMS
    assert result.call("delete_item", room_id=7)["fields"].keys() == {name}
    assert sent(result.call("delete_item", room_id=7, **{name: 8})) == {"form": {name: ["8"]}}


@pytest.mark.parametrize("name", ["item_id", "id"])
def test_the_key_of_the_pages_own_record_is_not_asked_for_twice(app, drafted, name):
    add_page(app, "/", "index", "")
    body = hidden_key(name, '<input name="text">')
    add_page(app, "/items/<int:number>", "show", body, items=ITEMS[:1])
    add_receiver(app, "/d", "add_note")
    answer = drafted("/items/7").call("add_note", number=7, text="A")
    assert sent(answer) == {"form": {name: ["7"], "text": ["A"]}}


class BuyForm(FlaskForm):
    bought = HiddenField()


@pytest.mark.parametrize(
    "control",
    [
        '<input name="bought" type="hidden" value="{{ item.name }}">',
        "<input value='{{item.name}}' type=hidden name=bought>",
        "{{ form.bought(value=item.name) }}",
        '<button name="bought" value="{{ item.name }}">Buy</button>',
    ],
)
def test_a_lone_rows_key_may_have_any_name(app, drafted, control):
    items = ITEMS[:1]
    body = rows(f'<form method="post" action="/buy">{control}</form>')
    add_page(app, "/", "index", body, items=items, form=lambda: BuyForm())
    add_receiver(app, "/buy", "add_order")
    result = drafted("/")
    items[:] = ITEMS
    assert sent(result.call("add_order", bought="Rug")) == {"form": {"bought": ["Rug"]}}


def test_a_search_by_post_is_a_read_unless_it_may_write(app, drafted):
    form = '<form method="post" action="/{}"><input type="search" name="query"></form>'
    add_page(app, "/", "index", "".join(map(form.format, ["find", "keep", "log"])))
    searches = set()

    @app.route("/find", methods=["GET", "POST"])
    def search_items():
        found = [item for item in ITEMS if item["name"] == request.form.get("query")]
        return render_template_string(f"<main>{rows('')}</main>", items=found)

    @app.post("/keep")
    def save_search():
        return render_template_string("Kept.")

    @app.post("/log")
    def search_and_log():
        searches.add(request.form["query"])
        return render_template_string("Noted.")

    result = drafted("/", "/find")
    assert (result.stdout.count("    write("), result.stdout.count('"search_items"')) == (2, 2)
    tools = ToolClient(app.test_client())
    assert tools.call("search_items", {"query": "Rug"})["data"] == "Rug"
    assert tools.call("search_items", {"query": "Vase"})["status"] == "empty"


@pytest.mark.parametrize("endpoint", ["search_replace", "search_and_tag"])
def test_a_view_that_is_named_for_more_than_searching_is_a_write(app, drafted, endpoint):
    add_page(app, "/", "index", '<form method="post" action="/go"><input name="query"></form>')
    app.add_url_rule("/go", endpoint, lambda: render_template_string("Done."), methods=["POST"])
    assert drafted("/").stdout.count("    write(") == 1


def test_a_view_that_does_the_same_for_get_and_post_is_one_tool(app, drafted):
    add_page(app, "/", "index", '<form method="post" action="/lend"><input name="book"></form>')
    lent = []

    @app.route("/lend", methods=["GET", "POST"])
    def send_book():
        lent.append(request.form["book"])
        return redirect("/")

    assert "/lend" not in draft(app, "/").stderr
    assert 'method="GET"' not in draft(app, "/lend").stdout
    result = drafted("/", "/lend")
    result.call("send_book", book="Emma")
    assert (result.names(), lent) == (["read_home_page", "send_book"], ["Emma"])
