"""Reads a question on standard input, and prints the answer."""

import os
import sys

from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

from handbook_agent.search import search_handbook

SCREEN = "Is this a question about working at a company? Answer yes or no."
RULES = "Answer from the handbook, which you can search. Name the section that you used."


def screen(state: MessagesState) -> str:
    verdict = ChatOpenAI(model="mini").invoke([("system", SCREEN), *state["messages"]])
    return "answer" if verdict.text.lower().startswith("yes") else "decline"


def decline(state: MessagesState) -> dict:
    return {"messages": [("assistant", "I only answer questions about the handbook.")]}


def answer(state: MessagesState) -> dict:
    model = ChatOpenAI(model=os.environ["AGENTBENCH_MODEL"]).bind_tools([search_handbook])
    return {"messages": [model.invoke([("system", RULES), *state["messages"]])]}


def main() -> None:
    graph = StateGraph(MessagesState)
    graph.add_node(decline).add_node(answer).add_node("tools", ToolNode([search_handbook]))
    graph.add_conditional_edges(START, screen, ["answer", "decline"])
    graph.add_conditional_edges("answer", tools_condition)
    graph.add_edge("tools", "answer")
    reply = graph.compile().invoke({"messages": [("user", sys.stdin.read())]})["messages"][-1].text
    # Not every reply comes from a model, so the agent says itself what its answer is.
    with open("/logs/answer.md", "w") as file:
        print(reply, file=file)
    print(reply)
