"""The one error that users see without a traceback."""


class LabError(Exception):
    """Something that the user can put right. It says what went wrong and what to do about it."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(f"{cause}\n{remedy}")
        self.cause = cause
        self.remedy = remedy
