"""Notes to the agent. Steering never blocks."""
