"""The sample's forms as people really send them: twice, too late, and not quite as asked."""

from threading import Event

import pytest
from flask import request
from playwright.sync_api import expect

from sample_app import create_app, database
from sample_app.travel import timetable
from sample_app.travel.airports import AIRPORTS
from tests.sample.support import NAMES, OUT, TO_SHANGHAI, sign_in_by_keyboard

FLIGHT = min(timetable.flights(AIRPORTS["PEK"], AIRPORTS["SHA"], OUT), key=lambda f: f.seats)
EXPIRED = "The page had expired, so nothing was done. Please try again."


@pytest.fixture
def app(tmp_path):
    return create_app({"INSTANCE_PATH": tmp_path})


@pytest.fixture
def site(serve, app):
    return serve(app)


def stored(app, table):
    with app.app_context():
        return [dict(row) for row in database.connection().execute(f"SELECT * FROM {table}")]


def send(page, label):
    with page.expect_navigation():
        page.get_by_role("button", name=label).click()


def fill_in_booking(page, site):
    page.goto(f"{site}/bookings/new/{FLIGHT.id}")
    sign_in_by_keyboard(page)
    page.get_by_label("Full name").fill(NAMES[0])
    return "Book for"


def open_cancellation(page, site):
    send(page, fill_in_booking(page, site))
    page.locator("summary").click()
    return "Yes, cancel it"


def fill_in_assistance(page, site):
    page.goto(f"{site}/assistance")
    page.get_by_label("full name").fill(NAMES[0])
    page.get_by_label("Flight number").fill("MG-682")
    page.get_by_label("Day of the flight").fill(str(OUT))
    page.get_by_label("Help for sight loss").check()
    page.get_by_label("Details").fill("Nine more\n" * 49 + "The last 9")
    return "Send request"


def fill_in_sign_up(page, site):
    page.goto(f"{site}/sign-up")
    page.get_by_label("Username").fill("newcomer ")
    page.get_by_label("Password").fill("long enough")
    return "Create account"


def fill_in_sign_in(page, site):
    page.goto(f"{site}/sign-in")
    page.get_by_label("Username").fill("demo ")
    page.get_by_label("Password").fill("window-seat")
    return "Sign in"


def fill_in_search(page, site):
    page.goto(site)
    page.get_by_label("From").fill("Lisbon")
    return "One down"


@pytest.mark.parametrize("first_reply_arrives", [False, True])
@pytest.mark.parametrize(
    ("prepare", "table", "rows", "selector", "text"),
    [
        (fill_in_booking, "bookings", 1, "#notices", "is confirmed."),
        (open_cancellation, "seats", 0, "#notices p", "is cancelled."),
        (fill_in_assistance, "assistance_requests", 1, "#notices p", "We have your request."),
        (fill_in_sign_up, "users", 2, ".account bdi", "newcomer"),
    ],
)
def test_a_double_click_does_what_one_click_does(
    app, serve, page, first_reply_arrives, prepare, table, rows, selector, text
):
    """The second click comes while the browser waits for the POST, or for the page after it."""
    armed, waiting, clicked_again = Event(), Event(), Event()
    posts = []

    @app.after_request
    def hold_one_reply(response):
        if armed.is_set() and request.method == "POST":
            posts.append(request.path)
        if len(posts) > 1:
            clicked_again.set()
        elif posts and request.method == ("GET" if first_reply_arrives else "POST"):
            waiting.set()
            clicked_again.wait(30)
        return response

    button = page.get_by_role("button", name=prepare(page, serve(app)))
    button.hover()
    armed.set()
    with page.expect_event("load"):
        for event in (waiting, clicked_again):
            page.mouse.down()
            page.mouse.up()
            assert event.wait(30)
    expect(page.locator(selector)).to_contain_text(text)
    assert (len(posts), len(stored(app, table))) == (2, rows)


@pytest.mark.parametrize(
    "prepare",
    [
        fill_in_booking,
        open_cancellation,
        fill_in_assistance,
        fill_in_sign_up,
        fill_in_sign_in,
        fill_in_search,
    ],
)
def test_an_expired_form_does_nothing_and_keeps_what_was_typed(app, site, page, prepare):
    def state():
        typed = page.locator(
            "input:not([type=hidden], [type=password], [type=radio]), :checked, textarea"
        )
        tables = ["users", "sign_ins", "bookings", "assistance_requests"]
        return (
            typed.evaluate_all("fields => fields.map(field => field.value.trim())"),
            page.locator("[aria-pressed=true]").all_inner_texts(),
            [stored(app, table) for table in tables],
        )

    label = prepare(page, site)
    if prepare is fill_in_assistance:
        page.get_by_label("Flight number").fill("MG682")  # As the page writes it back.
    before = state()
    app.config["WTF_CSRF_TIME_LIMIT"] = -1
    send(page, label)
    expect(page.locator("#notices")).to_have_text(EXPIRED)
    assert "CSRF" not in page.inner_text("body")
    assert state() == before

    app.config["WTF_CSRF_TIME_LIMIT"] = 3600
    for password in page.get_by_label("Password").all():
        password.fill("window-seat")
    for cancellation in page.locator("summary").all():
        cancellation.click()
    send(page, label)
    assert state() != before


def test_signing_in_after_pressing_cancel_shows_the_bookings_untouched(site, page):
    label = open_cancellation(page, site)
    page.context.clear_cookies()
    send(page, label)
    sign_in_by_keyboard(page)
    expect(page).to_have_url(f"{site}/bookings/")
    expect(page.locator("#notices")).to_contain_text("Nothing was cancelled.")
    expect(page.get_by_role("article")).to_contain_text("Confirmed")


def test_the_names_wait_while_the_person_signs_in_again(app, site, page):
    label = fill_in_booking(page, site)
    page.context.clear_cookies()
    send(page, label)
    sign_in_by_keyboard(page)
    expect(page.locator("#notices")).to_contain_text("Nothing was booked yet.")
    expect(page.get_by_label("Full name")).to_have_value(NAMES[0])
    assert stored(app, "bookings") == []


@pytest.mark.parametrize("in_another_tab", [True, False])
def test_a_form_is_neither_booked_for_nor_shown_to_another_account(app, site, page, in_another_tab):
    label = fill_in_booking(page, site)
    if in_another_tab:
        other_tab = page.context.new_page()
        send(other_tab, fill_in_sign_up(other_tab, site))
        send(page, label)
    else:
        page.context.clear_cookies()
        send(page, label)
        with page.expect_navigation():
            page.get_by_role("link", name="Create an account").click()
        page.get_by_label("Password").fill("long enough")
        page.get_by_label("Username").fill("newcomer")
        send(page, "Create account")
    expect(page.locator("#notices")).to_contain_text("another account, so nothing was booked")
    assert (NAMES[0] in page.content(), stored(app, "bookings")) == (False, [])

    for _ in range(1 if in_another_tab else 3):
        page.go_back()
    expect(page.get_by_label("Full name")).to_have_value("")


def test_a_form_that_was_open_while_the_agent_booked_shows_that_booking(app, site, page, agent):
    label = fill_in_booking(page, site)
    order = {"offer_id": FLIGHT.id, "passengers": NAMES}
    reference = agent.confirm("book_flight", order)["data"]["reference"]
    expect(page.get_by_role("article")).to_contain_text(reference)
    send(page, label)
    expect(page.get_by_role("alert")).to_contain_text("already has a seat")
    expect(page.get_by_role("article")).to_contain_text(reference)

    answer = agent.call("book_flight", order | {"passengers": [NAMES[1].upper()]})
    assert (answer["status"], reference in answer["error"]) == ("conflict", True)
    assert len(stored(app, "bookings")) == 1


def test_signing_out_works_on_a_page_whose_token_has_expired(app, site, page):
    send(page, fill_in_sign_in(page, site))
    app.config["WTF_CSRF_TIME_LIMIT"] = -1
    send(page, "Sign out")
    expect(page.locator("#notices")).to_have_text("You are signed out.")
    assert stored(app, "sign_ins") == []


def test_names_in_any_script_sign_up_once(app, site, page):
    for name in ("राहुल", "สมศักดิ์", "Émile", "émile"):
        page.goto(f"{site}/sign-up")
        page.get_by_label("Username").fill(name)
        page.get_by_label("Password").fill(f"password of {name}")
        send(page, "Create account")
    expect(page.get_by_role("alert")).to_have_text("That username is taken.")
    assert [user["name"] for user in stored(app, "users")] == ["demo", "राहुल", "สมศักดิ์", "Émile"]


def test_assistance_needs_a_choice_and_a_flight_that_exists(app, site, page):
    page.goto(f"{site}/assistance")
    expect(page.get_by_role("radio")).to_have_count(5)
    expect(page.get_by_role("radio", checked=True)).to_have_count(0)

    label = fill_in_assistance(page, site)
    page.get_by_label("Flight number").fill("ZZ999")
    send(page, label)
    expect(page.get_by_role("alert")).to_contain_text("We have no such flight.")

    page.get_by_label("Flight number").fill("mg 682")
    send(page, label)
    [kept] = stored(app, "assistance_requests")
    assert (kept["flight_number"], kept["need"], len(kept["details"])) == ("MG682", "sight", 500)


def test_the_status_answer_shows_the_number_that_the_person_typed(site, page, agent):
    typed = f"{FLIGHT.number[:2].lower()}-{FLIGHT.number[2:]}"
    page.goto(f"{site}/status")
    page.get_by_label("Flight number").fill(typed)
    answer = agent.call("flight_status", TO_SHANGHAI)
    assert answer["input"] == TO_SHANGHAI | {"flight_number": typed}
    assert [flight["number"] for flight in answer["data"]] == [FLIGHT.number]


def test_the_results_follow_an_agents_booking_and_cancellation(site, page, agent, errors):
    send(page, fill_in_sign_in(page, site))
    agent.call("search_flights", TO_SHANGHAI | {"per_page": 20})
    offer = page.locator(f"[data-offer='{FLIGHT.id}']")
    before = offer.inner_text()

    # A booking holds at most nine people.
    for left in range(FLIGHT.seats, 2, -9):
        names = [f"Passenger {left - number}" for number in range(min(9, left - 2))]
        booking = agent.confirm("book_flight", {"offer_id": FLIGHT.id, "passengers": names})
    assert "2 seats left" in offer.inner_text() != before

    agent.confirm("cancel_booking", {"reference": booking["data"]["reference"]})
    assert "2 seats left" not in offer.inner_text()
    assert errors == []
