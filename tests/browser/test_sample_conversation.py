"""Replay what a real model said, through Ask and the sample's real tools."""

import json

from playwright.sync_api import expect

from tests.browser.sample_conversation import BOOK, NARROW, SEARCH, signed_in_conversation
from tests.model.endpoint import model_endpoint, recorded
from tests.sample.support import NAMES


def envelopes_read_by(endpoint):
    messages = endpoint.requests[-1]["messages"]
    return [json.loads(message["content"]) for message in messages if message["role"] == "tool"]


def test_search_narrow_book_and_confirm(plain_page, tmp_path):
    page, replies = plain_page, recorded("conversation")
    with (
        model_endpoint() as endpoint,
        signed_in_conversation(page, endpoint.settings, tmp_path) as conversation,
    ):
        endpoint.add(*replies)

        conversation.ask(SEARCH)
        conversation.wait_for_answer()
        everything = envelopes_read_by(endpoint)[-1]
        asked = {"date": "2027-03-15", "return_date": "2027-03-22", "passengers": 2, "max_stops": 0}
        assert asked.items() <= everything["input"].items()
        expect(page.locator("#summary")).to_contain_text("to Miami (MIA)")

        conversation.ask(NARROW)
        conversation.wait_for_answer()
        mornings = envelopes_read_by(endpoint)[-1]
        assert 0 < mornings["data"]["total"] < everything["data"]["total"]
        assert "time_of_day=morning" in page.url

        conversation.ask(BOOK)
        cheapest = mornings["data"]["offers"][0]["price_usd"]
        expect(conversation.dialog).to_contain_text(f"Total: ${cheapest:,}", timeout=15_000)
        assert NAMES[0] not in page.request.get(page.url.partition("?")[0] + "bookings/").text()
        conversation.confirm()
        conversation.wait_for_answer()

        booking = envelopes_read_by(endpoint)[-1]["data"]
        assert (booking["passengers"], booking["total_usd"]) == (NAMES, cheapest)
        expect(page.locator("#notices")).to_contain_text(booking["reference"])
        assert len(endpoint.requests) == len(replies)
