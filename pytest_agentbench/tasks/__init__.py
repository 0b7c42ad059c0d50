"""The task package: its data, schemas and loader."""
