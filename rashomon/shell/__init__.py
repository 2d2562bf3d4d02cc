"""Shell lines: what they run, in what order, and what each command writes."""
