"""The sign rank, bracketed from both sides."""

from .schedule import sign_rank

__all__ = ["sign_rank"]
