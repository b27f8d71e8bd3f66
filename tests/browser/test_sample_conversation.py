"""Replay what a real model said, through the assistant and the sample's real tools."""

import json

from playwright.sync_api import expect

from tests.browser.sample_conversation import (
    BOOK,
    NARROW,
    SEARCH,
    ask_and_wait,
    sample_chat,
    sign_in,
    wait_for_answer,
)
from tests.model.endpoint import model_endpoint, recorded
from tests.sample.support import NAMES


def envelopes_read_by(endpoint):
    messages = endpoint.requests[-1]["messages"]
    return [json.loads(message["content"]) for message in messages if message["role"] == "tool"]


def test_search_narrow_sign_in_book_and_confirm(plain_page, tmp_path):
    page, replies = plain_page, recorded("conversation")
    with (
        model_endpoint() as endpoint,
        sample_chat(page, endpoint.settings, tmp_path) as chat,
    ):
        endpoint.add(*replies)

        ask_and_wait(chat, SEARCH)
        everything = envelopes_read_by(endpoint)[-1]
        asked = {"date": "2027-03-15", "return_date": "2027-03-22", "passengers": 2, "max_stops": 0}
        assert asked.items() <= everything["input"].items()
        expect(page.locator("#summary")).to_contain_text("to Miami (MIA)")

        ask_and_wait(chat, NARROW)
        mornings = envelopes_read_by(endpoint)[-1]
        assert 0 < mornings["data"]["total"] < everything["data"]["total"]
        assert "time_of_day=morning" in page.url

        ask_and_wait(chat, BOOK)
        sign_in(chat)
        cheapest = mornings["data"]["offers"][0]["price_usd"]
        expect(chat.dialog).to_contain_text(f"Total: ${cheapest:,}", timeout=15_000)
        assert NAMES[0] not in page.request.get(page.url.partition("?")[0] + "bookings/").text()
        chat.answer_dialog("confirm")
        wait_for_answer(chat)

        booking = envelopes_read_by(endpoint)[-1]["data"]
        assert (booking["passengers"], booking["total_usd"]) == (NAMES, cheapest)
        expect(page.locator("#notices")).to_contain_text(booking["reference"])
        assert len(endpoint.requests) == len(replies)
