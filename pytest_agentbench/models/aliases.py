"""Short names for the paper's five models, as the [models.NAME] tables that they stand for."""

from collections.abc import Mapping
from typing import Any

ALIASES: Mapping[str, Mapping[str, Any]] = {
    "glm": {
        "name": "glm-5.2",
        "protocol": "openai-chat",
        "base_url": "https://api.z.ai/api/paas/v4",
        "api_key_env": "ZAI_API_KEY",
    },
    "deepseek": {
        "name": "deepseek-v4-pro",
        "protocol": "openai-chat",
        "base_url": "https://api.deepseek.com",
        "api_key_env": "DEEPSEEK_API_KEY",
    },
    "opus": {
        "name": "claude-opus-4-8",
        "protocol": "anthropic",
        "base_url": "https://api.anthropic.com",
        "api_key_env": "ANTHROPIC_API_KEY",
    },
    "gpt": {
        "name": "gpt-5.5",
        "protocol": "openai-responses",
        "base_url": "https://api.openai.com/v1",
        "api_key_env": "OPENAI_API_KEY",
    },
    "gemini": {
        "name": "gemini-3.1-pro-preview",
        "protocol": "openai-chat",
        "base_url": "https://generativelanguage.googleapis.com/v1beta/openai",
        "api_key_env": "GEMINI_API_KEY",
    },
}
