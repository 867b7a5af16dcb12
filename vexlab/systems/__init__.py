"""The systems that attacks aim at. Each is a package that implements `interface.System`."""
