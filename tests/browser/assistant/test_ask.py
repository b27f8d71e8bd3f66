"""``ToolClient.ask`` tells the model what the assistant in Chromium tells it."""

import pytest

from flask_webmcp.testing import ToolClient
from tests.browser.assistant.support import envelopes, tool_names
from tests.model.endpoint import calls, says

SAVE = ("save", {"note": "a"})


@pytest.mark.parametrize(
    ("replies", "dialog"),
    [
        ([[("echo", {"txet": "a"}), ("echo", "[1"), ("unknown", {})], [SAVE]], None),
        ([[("save_and_go", {}), ("echo", {"text": "a"})], [("find", {"q": "a"})]], None),
        ([[("find", {"q": "a"})]], None),
        ([[("erase", {}), SAVE]], "confirm"),
        ([[("erase", {}), SAVE]], "decline"),
        ([[("reviews", {})], [SAVE]], "decline"),
    ],
)
def test_the_model_is_sent_the_same(app, chat, endpoint, ran, replies, dialog):
    def script():
        endpoint.add(*(calls(*reply) for reply in replies), says("Finished."))

    def told():
        return envelopes(endpoint.requests[-1]), tool_names(endpoint.requests[-1]), list(ran)

    script()
    chat.ask("Do it.")
    if dialog:
        chat.answer_dialog(dialog)
    chat.wait_for("Finished.")
    in_chromium = told()

    ran.clear()
    script()
    ToolClient(app.test_client()).ask("Do it.", confirm=dialog == "confirm")
    assert told() == in_chromium
