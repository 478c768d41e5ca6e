"""Plain data and utilities that every other layer may import."""
