"""The one place that takes secrets out of what ABE writes."""

from abe.redaction.local_secrets import PASSWORD_NAME, named_secrets
from abe.redaction.redactor import Redactor

__all__ = ["PASSWORD_NAME", "Redactor", "named_secrets"]
