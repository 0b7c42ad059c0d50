from contextlib import closing, contextmanager

import pytest

from pytest_agentbench.models.client import JsonClient, JsonReply, MediaRefused
from pytest_agentbench.models.sdks import MediaFile
from pytest_agentbench.testing import Failure, Reply, ScriptedModel
from tests.support.endpoints import in_order, model_at

SCHEMA = {"type": "object"}


@contextmanager
def asking(*answers):
    def ask(*parts):
        return client.ask("rules", [{"role": "user", "content": parts}], SCHEMA)

    with (
        ScriptedModel(in_order(*answers)) as model,
        closing(JsonClient(model_at(model.url, model.api_key, "openai-responses"))) as client,
    ):
        yield ask, model.requests


def test_the_question_has_the_schema_and_pictures_and_the_answer_no_reasoning():
    with asking(Reply("{}", reasoning="Hmm.")) as (ask, requests):
        assert ask("look", MediaFile("image/png", b"picture")) == JsonReply("{}", constrained=True)
    (request,) = requests
    assert (request.protocol, request.text) == ("openai-responses", "rules\nlook")
    assert request.images == [b"picture"]
    assert request.body["input"][1]["content"][0]["type"] == "input_text"
    assert (request.body["text"]["format"]["schema"], request.body["store"]) == (SCHEMA, False)


def test_a_refused_schema_is_not_offered_again():
    with asking(Failure(400, message="text.format is unknown"), "{}") as (ask, requests):
        assert ask("one") == ask("two") == JsonReply("{}", constrained=False)
    kinds = [request.body["text"]["format"]["type"] for request in requests]
    assert kinds == ["json_schema", "json_object", "json_object"]


def test_sound_is_refused_without_a_call():
    with asking("{}") as (ask, requests), pytest.raises(MediaRefused) as caught:
        ask("listen", MediaFile("audio/mpeg", b"sound"))
    assert caught.value.certain and not requests
