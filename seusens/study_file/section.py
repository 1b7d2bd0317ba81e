"""What every table of a study file has in common."""

from pydantic import BaseModel, ConfigDict

Level = str | int | float | bool


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, allow_inf_nan=False)
