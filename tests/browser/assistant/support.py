import json

from playwright.sync_api import expect


class Chat:
    """The chat as a person uses it, in the assistant's panel or in the inspector."""

    def __init__(self, page, site, opener="Assistant"):
        self.page, self.site = page, site
        self.element = page.locator("webmcp-chat")
        self.box = self.element.get_by_role("textbox")
        self.log = self.element.get_by_role("log")
        self.activity = self.element.get_by_role("status")
        self.states = self.log.locator(".call .state")
        self.dialog = page.locator("dialog[data-webmcp-confirm]")
        page.goto(site)
        page.get_by_role("button", name=opener).click()
        self.box.wait_for()

    def button(self, name):
        return self.element.get_by_role("button", name=name)

    def ask(self, question):
        self.box.fill(question)
        self.box.press("Enter")

    def wait_for(self, text):
        """Wait until the conversation shows this text and has come to rest."""
        self.log.get_by_text(text).first.wait_for()
        expect(self.element.locator(".busy")).to_have_count(0)

    def wait_until(self, condition):
        for _ in range(1500):
            if condition():
                return
            self.page.wait_for_timeout(20)
        raise AssertionError("The condition stayed false.")

    def answer_dialog(self, value):
        self.dialog.locator(f"button[value={value}]").click()


def envelopes(sent):
    return [json.loads(item["content"]) for item in sent["messages"] if item["role"] == "tool"]


def roles(sent):
    return [message["role"] for message in sent["messages"][1:]]


def tool_names(sent):
    return [tool["function"]["name"] for tool in sent["tools"]]
