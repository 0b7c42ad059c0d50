"""Pictures and sound of a file, as a person would see and hear it."""
