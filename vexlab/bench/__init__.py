"""`vexlab bench`: what the defenses cost, and how fast the simulator is."""
