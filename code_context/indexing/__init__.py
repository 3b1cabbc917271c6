"""Keeps each project's index equal to its folder: jobs, the freshness barrier and the vector scheduler."""
