"""Past sessions, judged from their transcripts."""
