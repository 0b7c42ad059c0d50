"""What Office files share, and OpenDocument."""
