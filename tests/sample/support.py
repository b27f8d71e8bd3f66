"""What the sample's tests share, with and without a browser."""

import datetime as dt
import re

from sample_app import users


def _next_15_march():
    # Leave two days, so the date is still ahead in every time zone.
    soon = dt.date.today() + dt.timedelta(days=2)
    return min(day for n in (0, 1) if (day := dt.date(soon.year + n, 3, 15)) >= soon)


OUT = _next_15_march()
BACK = OUT + dt.timedelta(days=7)

TO_MIAMI = {
    "origin": "New York",
    "destination": "Miami",
    "date": str(OUT),
    "return_date": str(BACK),
    "passengers": 2,
    "max_stops": 0,
}
TO_SHANGHAI = {"origin": "PEK", "destination": "SHA", "date": str(OUT)}
NAMES = ["Passenger One", "Passenger Two"]


def submit(client, url, data=(), *, page="/", **options):
    """Post a form with the CSRF token that ``page`` gives."""
    token = re.search(r'name="csrf_token"[^>]* value="([^"]+)"', client.get(page).text)[1]
    return client.post(url, data={"csrf_token": token, **dict(data)}, **options)


def sign_in(client, name=users.DEMO_NAME, password=users.DEMO_PASSWORD, **options):
    return submit(client, "/sign-in", {"username": name, "password": password}, **options)


def sign_up(client, name, password="long enough", **options):
    return submit(client, "/sign-up", {"username": name, "password": password}, **options)


def account_of(client):
    with client.session_transaction() as session:
        return session["_user_id"]


def book_by_form(client, offer_id, *names, account=None):
    """Send the booking form that was opened for ``account``, or for whoever is signed in."""
    data = {f"passengers-{number}": name for number, name in enumerate(names)}
    data["account"] = account or account_of(client)
    return submit(client, f"/bookings/new/{offer_id}", data, follow_redirects=True)


def offers_on(html):
    return re.findall(r'data-offer="([^"]+)"', html)


def sign_in_by_keyboard(page):
    """Fill in the sign-in page that the browser is on."""
    page.get_by_label("Username").fill(users.DEMO_NAME)
    page.get_by_label("Password").fill(users.DEMO_PASSWORD)
    with page.expect_navigation():
        page.keyboard.press("Enter")
