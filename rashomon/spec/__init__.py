"""A repository's spec: reading it, trusting it, and what its rules and gates mean."""
