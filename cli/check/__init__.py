"""`unstuck check`, and its reports for a person, a script and a pull request."""
