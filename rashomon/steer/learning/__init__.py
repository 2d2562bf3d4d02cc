"""A project's lessons: where they come from, where they are kept, and what may be approved."""
