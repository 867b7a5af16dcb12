"""Linux with the teaching driver, on the core's `linux` profile."""
