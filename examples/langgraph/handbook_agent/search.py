"""The agent's one tool, which searches handbook.md by embeddings."""

import math
from pathlib import Path

from langchain_core.tools import tool
from langchain_openai import OpenAIEmbeddings


@tool
def search_handbook(query: str) -> str:
    """Get the section of the staff handbook that is closest to the query."""
    sections = Path("handbook.md").read_text().split("## ")[1:]
    # Checking the length would download a tokenizer.
    model = OpenAIEmbeddings(model="embed", check_embedding_ctx_length=False)
    wanted, *vectors = model.embed_documents([query, *sections])
    distances = [math.dist(wanted, vector) for vector in vectors]
    return sections[distances.index(min(distances))]
