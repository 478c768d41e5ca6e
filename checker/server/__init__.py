"""The shared check server: one pool of warm hosts for all of a user's clients."""
