"""What is known about test, build and lint programs: how they are called and what they print."""
