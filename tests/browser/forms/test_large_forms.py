"""Forms with many fields, behind nginx and its default limit on the size of a header."""

import random

import pytest

from tests.servers import nginx


@pytest.fixture
def order(app, serve, page, agent, tmp_path):
    """Fill in and send a form with these fields, and give the input and the answer."""

    def order(names):
        controls = "".join(f"<input name={name}>" for name in names)
        app.order = {"controls": controls, "attributes": "toolautosubmit"}
        app.config["WEBMCP_MAX_OUTPUT_CHARS"] = 200_000
        input = {name: str(number) for number, name in enumerate(names)}
        with nginx(tmp_path, serve(app)) as site:
            page.goto(f"{site}/order")
            answer = agent.call("order", input)
        assert app.received == [{name: [value] for name, value in input.items()}]
        return input, answer

    return order


@pytest.mark.parametrize("count", [200, 1000])
def test_many_fields(order, count):
    input, answer = order([f"passengers-{number}-family_name" for number in range(count)])
    assert (answer["status"], answer["input"]) == ("ok", input)


def test_names_that_do_not_fit_in_a_header_are_sent_and_not_echoed(order):
    seeded = random.Random(1)
    _, answer = order([seeded.randbytes(16).hex() for _ in range(1000)])
    assert (answer["status"], "input" in answer) == ("ok", False)
