"""What a CLI is told about its model."""

from __future__ import annotations

from dataclasses import dataclass

from pytest_agentbench.core.config import FILE_NAME
from pytest_agentbench.core.errors import ConfigError
from pytest_agentbench.core.protocols import Endpoint

# For a CLI's own wait for a reply. A slow model and the gateway's back-off are not its to judge.
WAIT_SECONDS = 7 * 24 * 3600

_USUAL_CONTEXT = 200_000
_USUAL_OUTPUT = 32_000


@dataclass(frozen=True)
class ModelFacts:
    """``as_recorded`` is for replaying a recording whose CLI was told of no pictures or search.

    The CLI must then have the same tools and make the same calls as it did.
    """

    context: int
    output: int
    images: bool
    effort: str | None
    as_recorded: bool


def model_facts(endpoint: Endpoint, agent: str, smallest_context: int) -> ModelFacts:
    """In less than ``smallest_context``, the CLI refuses to start or compacts at every step."""
    traits = endpoint.traits
    context = traits.context_window or _USUAL_CONTEXT
    if context < smallest_context:
        raise ConfigError(
            f"{agent} needs a context of at least {smallest_context:,} tokens, and the "
            f"context_window of {endpoint.model} in {FILE_NAME} is {context:,}. Serve the model "
            "with a larger context and state that, or use an agent with a shorter prompt, such "
            "as react."
        )
    # A CLI keeps room for a whole reply free, and its own prompt must fit into the rest.
    room = min(context // 2, context - smallest_context * 3 // 4)
    output = min(traits.max_output_tokens or min(_USUAL_OUTPUT, context // 4), room)
    as_recorded = endpoint.web_search is None
    images = not as_recorded if traits.images is None else traits.images
    return ModelFacts(context, output, images, traits.reasoning_effort, as_recorded)
