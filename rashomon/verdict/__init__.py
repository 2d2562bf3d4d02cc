"""From records to a session's state, and from that to a turn's verdict. Pure: no I/O and no clock."""
