"""A few instructions at a time on the bare core, for its own tests and for the labs."""
