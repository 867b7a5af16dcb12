"""`vexlab serve`: the labs in a browser. docs/browser.md describes it."""
