"""Putting a design to a chooser: an OpenAI-compatible endpoint or a Python function."""

from seusens.studies.collect.collection import Collection
from seusens.studies.collect.job import collect
from seusens.studies.collect.questions import Option, Question

__all__ = ["Collection", "Option", "Question", "collect"]
