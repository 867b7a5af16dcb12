"""The labs: their manifests, a student's workspace, and checking the work in it."""
