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
        ("\N{FULLWIDTH LATIN SMALL LETTER D}emo", "long enough", "taken"),
        ("de\N{ZERO WIDTH JOINER}mo", "long enough", "taken"),
        ("\N{ZERO WIDTH JOINER}" * 3, "long enough", "only letters"),
        ("two words", "long enough", "only letters"),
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


@pytest.mark.parametrize("name", ["राहुल", "สมศักดิ์", "李明", "علی\N{ZERO WIDTH NON-JOINER}رضا"])
def test_a_username_may_be_in_any_script(client, name):
    assert f"<bdi>{name}</bdi>" in sign_up(client, name, follow_redirects=True).text


@pytest.mark.parametrize(
    ("first", "second"),
    [("Émile", "émile"), ("Émile", "E\u0301MILE"), ("Straße", "STRASSE"), ("Юлия", "юлия")],
)
def test_one_name_in_two_spellings_is_one_account(app, client, first, second):
    sign_up(app.test_client(), first, "first password")
    assert "taken" in sign_up(client, second, "second password").text
    page = sign_in(client, second, "first password", follow_redirects=True)
    assert f"<bdi>{first}</bdi>" in page.text


@pytest.mark.parametrize(
    ("origin", "stays"),
    [("http://localhost", False), ("http://other.example", True), ("null", True), ("", True)],
)
def test_only_a_page_of_this_site_signs_out_without_a_current_token(client, origin, stays):
    sign_in(client)
    client.post("/sign-out", data={"csrf_token": "old"}, headers={"Origin": origin})
    assert signed_in(client) == stays
