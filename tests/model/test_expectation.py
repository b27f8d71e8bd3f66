import itertools
import json

import pytest

from flask_webmcp._evals.cases import CaseError, read_cases
from flask_webmcp._evals.expectation import Progress, matches

HELLO = {"role": "user", "type": "message", "content": "Hello"}
ASKED = {"role": "model", "type": "functioncall", "name": "a", "arguments": {"n": 1}}
ANSWERED = {"role": "user", "type": "functionresponse", "name": "a", "response": {"result": [1]}}


def read(expected=None, messages=(HELLO,), **more):
    entry = {"name": "First", "messages": messages, "expectedCall": expected, **more}
    return read_cases(json.dumps([entry]).encode())[0]


def call(name, optional=False, **arguments):
    return {"functionName": name, "arguments": arguments, "optional": optional}


def accepts(expected, names):
    progress = Progress(read(expected).steps)
    return all(progress.advance(name, {}) for name in names) and progress.is_complete


@pytest.mark.parametrize(
    ("expected", "fitting", "unfitting"),
    [
        (1, [1, 1.0], [True, "1", 2, None]),
        (False, [False], [0, None]),
        ({"a": None}, [{"a": None, "b": 1}], [{}, {"a": 0}, []]),
        ([1, {"$any": True}], [[1, None]], [[1], [1, 2, 3], [2, 1], {}]),
        ({"a": {"$any": True}}, [{"a": None}], [{}]),
        ({"$pattern": "b+c"}, ["abbcd"], ["BC", 1, ["bc"]]),
        ({"$pattern": "(?i)^é"}, ["École"], ["lycée"]),
        ({"$contains": "海"}, ["上海"], ["北京", ["海"]]),
        ({"$gt": 0, "$lte": 2}, [1, 2], [0, 2.5, "1", True]),
        ({"$gte": 1, "$lt": 2}, [1, 1.5], [0, 2]),
        ({"$type": "number"}, [1, 0.5], [True, "1"]),
        ({"$type": "object"}, [{}], [[], None]),
        ({"$ref": 1, "a": 2}, [{"$ref": 1, "a": 2}], [{"a": 2}]),
    ],
)
def test_arguments(expected, fitting, unfitting):
    assert [value for value in fitting if not matches(expected, value)] == []
    assert [value for value in unfitting if matches(expected, value)] == []


@pytest.mark.parametrize(
    ("expected", "orders"),
    [
        (None, {""}),
        ([], {""}),
        ([call("a"), {"functionName": "b"}], {"ab"}),
        ([call("a", optional=True), call("a")], {"a", "aa"}),
        ([{"unordered": [call("a"), call("b")]}, call("c")], {"abc", "bac"}),
        ([{"unordered": [call("a"), {"ordered": [call("b"), call("c")]}]}], {"abc", "bca"}),
        ([{"unordered": [call("a"), call("b", optional=True)]}, call("c")], {"ac", "abc", "bac"}),
    ],
)
def test_exactly_these_orders_of_calls_pass(expected, orders):
    tried = ["".join(names) for n in range(5) for names in itertools.product("abc", repeat=n)]
    assert {names for names in tried if accepts(expected, names)} == orders


def test_a_call_that_fits_two_steps_leaves_both_readings_open():
    progress = Progress(read([{"unordered": [call("a"), call("a", n=1)]}]).steps)
    assert progress.advance("a", {"n": 1})
    assert progress.advance("a", {"n": 2})
    assert progress.is_complete


def test_earlier_calls_and_results_become_a_conversation():
    said = {"role": "model", "type": "message", "content": "你好"}
    case = read(messages=[HELLO, ASKED, ASKED, ANSWERED, ANSWERED, said, HELLO])
    assert [message.kind for message in case.conversation] == [
        "question",
        "reply",
        "reply",
        "question",
    ]
    made = case.conversation[1].calls
    assert len({call.id for call in made}) == 2
    assert [call.result for call in made] == ["[1]", "[1]"]


@pytest.mark.parametrize(
    ("entry", "named"),
    [
        ({"expected": [call("a", n=[{"m": {"$in": [1]}}])]}, "'$in' is not supported"),
        ({"expected": [call("a", n={"$gt": "1"})]}, "'$gt' takes a number"),
        ({"expected": [call("a", n={"$type": "integer"})]}, "'integer' is not supported"),
        ({"expected": [call("a", n={"$pattern": r"\p{L}"})]}, "cannot read the '$pattern'"),
        ({"expected": [{"functionName": "a", "result": 1}]}, "'result' is not supported"),
        ({"expected": [{"unordered": [{"name": "a"}]}]}, "'name' is not supported"),
        ({"expected": [{"arguments": {}}]}, "functionName: Field required"),
        ({"expected": call("a")}, "expectedCall: Input should be a valid list"),
        ({"expected": ["a"]}, "Input should be an object"),
        ({"setup": []}, "'setup' is not supported"),
        ({"messages": []}, "must end with the user's message"),
        ({"messages": [{**HELLO, "role": "system"}]}, "role: Input should be 'user' or 'model'"),
        ({"messages": [{**HELLO, "type": "image"}]}, "Input tag 'image'"),
        ({"messages": [{**HELLO, "content": " "}]}, "content: String should match"),
        ({"messages": [HELLO, ASKED, HELLO]}, "has no 'functionresponse'"),
        ({"messages": [HELLO, ANSWERED]}, "follows no 'functioncall'"),
    ],
)
def test_what_is_not_supported_is_refused_by_name(entry, named):
    with pytest.raises(CaseError, match=r"^Case 1 \(First\): ") as caught:
        read(**entry)
    assert named in str(caught.value)


@pytest.mark.parametrize("content", [b"", b"[", b"\xff\xff\xff", b"[]", b"{}", b"[1]"])
def test_a_file_without_cases_is_refused(content):
    with pytest.raises(CaseError):
        read_cases(content)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_editors_save_them(encoding):
    text = json.dumps(
        [{"name": "你好", "messages": [HELLO], "expectedCall": []}], ensure_ascii=False
    )
    assert read_cases(text.encode(encoding))[0].name == "你好"
