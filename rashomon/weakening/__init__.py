"""What an edit did to existing tests, as counts and keyed digests."""
