"""The providers that a scripted model can answer as."""

from pytest_agentbench.core.errors import did_you_mean
from pytest_agentbench.testing.profiles import anthropic, deepseek, gemini, openai, zai
from pytest_agentbench.testing.profiles.profile import Profile

_PROFILES = {
    "openai": openai.PROFILE,
    "anthropic": anthropic.PROFILE,
    "gemini": gemini.PROFILE,
    "zai": zai.PROFILE,
    "deepseek": deepseek.PROFILE,
    "gpt": openai.PROFILE,
    "opus": anthropic.PROFILE,
    "glm": zai.PROFILE,
}


def find_profile(name: str) -> Profile:
    if name not in _PROFILES:
        raise ValueError(
            f"unknown profile {name!r}.{did_you_mean(name, _PROFILES)} "
            f"Use one of {', '.join(_PROFILES)}."
        )
    return _PROFILES[name]
