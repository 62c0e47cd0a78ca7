"""Checking a user's own model: findings, rules and made-up inputs."""
