"""`agentbench view`: the report's page, served for runs that may be under way."""
