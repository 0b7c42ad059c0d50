"""The built-in check types. Each module here has a TYPES mapping, and is found by itself."""
