from typing import Annotated

import pytest
from pydantic import BaseModel, Field, SecretStr, field_serializer

from flask_webmcp import tool
from flask_webmcp._schema import MASK, masked

SECRETS = """
    password old_password newPassword newpassword password2 password_confirm passwordConfirmation
    user[password] passphrase db_pwd client_secret secret_key pin newPin pin_confirm pin_code otp
    otp_token cvv2 card_number cardNumber X-API-Key apikey aws_secret_access_key token refresh_token
"""
OTHERS = """
    secret_santa secretary password_hint pin_id pinIds pin_idea pins spin page_token sell_token
    token_count key monkey card_number_format postal_code
"""


def test_secrets_are_masked_in_the_answer_but_reach_the_function(app, tools):
    @tool(app, effect="read_only")
    def connect(user: str, password: str, key: SecretStr) -> int:
        """Connect."""
        return len(password + key.get_secret_value())

    answer = tools.call("connect", {"user": "u", "password": "abc", "key": "de"})
    assert answer["input"] == {"user": "u", "password": "**********", "key": "**********"}
    assert answer["data"] == 5


@pytest.mark.parametrize(("names", "shown"), [(SECRETS, MASK), (OTHERS, "1")], ids=["yes", "no"])
def test_only_the_end_of_a_name_makes_it_a_secret(offer, tools, names, shown):
    offer(list[dict[str, str]])
    answer = tools.call("f", {"value": [dict.fromkeys(names.split(), "1")]})
    assert answer["input"]["value"] == [dict.fromkeys(names.split(), shown)]


def test_a_boolean_is_never_masked():
    values = {"pin": True, "reset_password": False, "named": True, "password": None}
    assert masked(values, ["named"]) == values


def test_a_password_is_masked_by_its_type_wherever_it_is(offer, tools):
    class Login(BaseModel):
        word: Annotated[str, Field(json_schema_extra={"format": "password"})]
        key: SecretStr = Field(validation_alias="k")

        @field_serializer("key")
        def reveal(self, key):
            return key.get_secret_value()

    offer(dict[str, Login | int])
    answer = tools.call("f", {"value": {"a": {"word": "x", "k": "y"}}})
    assert answer["input"]["value"] == {"a": {"word": MASK, "k": MASK}}
