"""A simulation of a site that changes and fails over many runs, with an oracle for its history."""
