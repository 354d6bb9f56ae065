"""The files that go into the test images."""
