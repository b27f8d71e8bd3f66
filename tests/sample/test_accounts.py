from pathlib import Path

import pytest

from .support import sign_in, sign_up, submit


def signed_in(client):
    return client.get("/bookings/").status_code == 200


def test_signing_up_out_and_in(app, client):
    sign_up(client, "旅行者", "correct horse")
    assert signed_in(client)
    submit(client, "/sign-out")
    assert not signed_in(client)
    assert "password is wrong" in sign_in(client, "旅行者", "wrong horse").text
    assert not signed_in(client)
    sign_in(client, "旅行者", "correct horse")
    assert signed_in(client)
    assert b"correct horse" not in Path(app.instance_path, "sample.sqlite3").read_bytes()


@pytest.mark.parametrize(
    ("name", "password", "error"),
    [
        ("DEMO", "long enough", "taken"),
        ("<b>bold</b>", "long enough", "only letters"),
        ("newcomer", "short", "between 8 and 200"),
    ],
)
def test_a_refused_sign_up_says_why(client, name, password, error):
    assert error in sign_up(client, name, password).text
    assert not signed_in(client)


@pytest.mark.parametrize(
    ("target", "location"),
    [
        ("/bookings/", "/bookings/"),
        ("/?origin=New+York&page=2", "/?origin=New+York&page=2"),
        ("http://localhost/status?origin=JFK", "/status?origin=JFK"),
        ("https://other.example/", "/"),
        ("http://localhost.other.example/", "/"),
        ("http://localhost//other.example/", "/"),
        ("//other.example/", "/"),
        ("/\\other.example/", "/"),
        ("/\t/other.example/", "/"),
        ("/\r\nSet-Cookie: a=b", "/"),
        ("javascript:void(0)", "/"),
    ],
)
def test_next_leads_only_to_this_site(client, target, location):
    assert sign_in(client, query_string={"next": target}).location == location


def test_the_other_redirects_stay_on_this_site_too(client):
    elsewhere = "https://other.example/"
    assert sign_up(client, "newcomer", query_string={"next": elsewhere}).location == "/"
    switched = submit(client, "/suppliers", {"scenario": "ok"}, headers={"Referer": elsewhere})
    assert switched.location == "/"


def test_signing_out_leaves_the_accounts_other_browsers_signed_in(app, client):
    other = app.test_client()
    sign_in(client)
    sign_in(other)
    submit(client, "/sign-out")
    assert (signed_in(client), signed_in(other)) == (False, True)
