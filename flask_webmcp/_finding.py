"""One thing that is wrong with an app's tools, and how to mend it."""

from dataclasses import dataclass
from typing import Literal

Severity = Literal["error", "warning"]


@dataclass(frozen=True)
class Finding:
    """A problem and its remedy. ``str()`` gives one line for a log or a terminal.

    .. code-block:: python

        errors = [finding for finding in check_forms(html) if finding.severity == "error"]

    :param form: The form's tool name, else something else that identifies it. ``None``
        when the finding is not about a form.
    :param field: The field's name. ``None`` when the finding is not about one field.
    :param problem: What is wrong, as a sentence.
    :param remedy: What to change, as a sentence.
    :param severity: ``"error"`` if a tool is missing, unusable or unsafe, and
        ``"warning"`` if it works but may mislead an agent.
    """

    form: str | None
    field: str | None
    problem: str
    remedy: str
    severity: Severity = "error"

    def __str__(self) -> str:
        places = {"form": self.form, "field": self.field}
        where = ", ".join(f"{kind} {name!r}" for kind, name in places.items() if name is not None)
        what = " ".join(f"{self.problem} {self.remedy}".split())
        return ": ".join(part for part in (self.severity, where, what) if part)
