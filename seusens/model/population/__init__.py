"""Subjects integrated out by importance sampling, so that Stan samples only their population.

NUTS moves every subject with one step size, so the most deterministic subject slows them all. But given
the population, subjects are independent and each has few parameters, and the NumPy rule can try many points.

A *point* is one subject's parameters on their unbounded scales. A *population* is the means of these and
then the logs of their sds, as one vector. In a joint fit the means are each condition's, or the coefficients
of a formula, and a *design* takes them to each subject's own.
"""
