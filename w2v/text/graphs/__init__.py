"""Graphs, from an edge list to random walks."""
