"""Short names for the paper's five models, as the [models.NAME] tables that they stand for."""

from collections.abc import Mapping
from typing import Any

ALIASES: Mapping[str, Mapping[str, Any]] = {
    "glm": {
        "name": "glm-5.2",
        "protocol": "openai-chat",
        "base_url": "https://api.z.ai/api/paas/v4",
        "api_key_env": "ZAI_API_KEY",
        "context_window": 1_000_000,
        "max_output_tokens": 131_072,
        "images": False,
        "reasoning_effort": "max",
        # Without this, Z.ai drops the thinking of earlier turns.
        "extra_body": {"thinking": {"type": "enabled", "clear_thinking": False}},
    },
    "deepseek": {
        "name": "deepseek-v4-pro",
        "protocol": "openai-chat",
        "base_url": "https://api.deepseek.com",
        "api_key_env": "DEEPSEEK_API_KEY",
        "context_window": 1_000_000,
        "max_output_tokens": 393_216,
        "images": False,
        "reasoning_effort": "high",
    },
    "opus": {
        "name": "claude-opus-4-8",
        "protocol": "anthropic",
        "base_url": "https://api.anthropic.com",
        "api_key_env": "ANTHROPIC_API_KEY",
        "context_window": 1_000_000,
        "max_output_tokens": 128_000,
        "images": True,
        "reasoning_effort": "high",
    },
    "gpt": {
        "name": "gpt-5.5",
        "protocol": "openai-responses",
        "base_url": "https://api.openai.com/v1",
        "api_key_env": "OPENAI_API_KEY",
        # The longest input. The rest of the advertised 1,050,000 is kept for the output.
        "context_window": 922_000,
        "max_output_tokens": 128_000,
        "images": True,
        "reasoning_effort": "medium",
    },
    "gemini": {
        "name": "gemini-3.1-pro-preview",
        "protocol": "openai-chat",
        "base_url": "https://generativelanguage.googleapis.com/v1beta/openai",
        "api_key_env": "GEMINI_API_KEY",
        "context_window": 1_048_576,
        "max_output_tokens": 65_536,
        "images": True,
        "reasoning_effort": "high",
    },
}
