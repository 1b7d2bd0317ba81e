"""The battery's questions. Any change to what is asked needs a new `VERSION`, as a test checks."""

from seusens.evaluating.battery.form import NAME, SECTIONS, VERSION, Form, make_form

__all__ = ["NAME", "SECTIONS", "VERSION", "Form", "make_form"]
