"""Reads a customer's message on standard input, and prints the reply."""

import os
import sys

from agents import Agent, Runner

from support_agent.tools import issue_refund, lookup_order

INSTRUCTIONS = (
    "You answer the customers of a kitchen shop. Look an order up before you refund it. "
    "Tell the customer the amount, or why there is no refund."
)


def main() -> None:
    agent = Agent(
        name="Support",
        instructions=INSTRUCTIONS,
        model=os.environ["AGENTBENCH_MODEL"],
        tools=[lookup_order, issue_refund],
    )
    print(Runner.run_sync(agent, sys.stdin.read()).final_output)
