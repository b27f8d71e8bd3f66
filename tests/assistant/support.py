"""Speak to the assistant's route as its script does."""

import json

from flask_webmcp._page.manifest import manifests_in

URL = "/_webmcp/ask"
KEY = "sk-made-up-for-tests"
OK = {"status": "ok", "data": "found"}


def body_for(html, text=None, **changes):
    manifests = manifests_in(html)
    return {
        "owner": manifests[0].get("owner", ""),
        "question": text and {"text": text, "title": "Shop", "url": "/shop"},
        "today": "2031-02-03",
        "manifests": [{"tools": m["tools"], "seal": m["seal"]} for m in manifests if "seal" in m],
        "offered": [tool["name"] for manifest in manifests for tool in manifest["tools"]],
        **changes,
    }


def events(response):
    return [json.loads(line) for line in response.text.splitlines()]


def plain(rendered):
    """The text of a rendered reply."""

    def text_of(part):
        return part if isinstance(part, str) else "".join(map(text_of, part["children"]))

    return "".join(map(text_of, rendered["content"])) if rendered else ""


def said_to_model(request):
    """Each message's role and the first line of its text, after the instructions."""
    messages = request["messages"][1:]
    return [(each["role"], (each.get("content") or "").partition("\n")[0]) for each in messages]


class Tab:
    def __init__(self, client, path="/"):
        self.client, self.path, self.ticket = client, path, None

    def body(self, text=None, **changes):
        return body_for(self.client.get(self.path).text, text, **{"ticket": self.ticket} | changes)

    def post(self, text=None, **changes):
        return self.client.post(URL, json=self.body(text, **changes))

    def ask(self, text=None, **changes):
        """Give the reply, or else the name of the problem."""
        last = events(self.post(text, **changes))[-1]
        if "problem" in last:
            return last["problem"]
        self.ticket = last["reply"]["ticket"]
        return last["reply"]

    def answer(self, *results):
        return self.ask(results=results)
