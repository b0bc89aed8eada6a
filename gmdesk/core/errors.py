"""Errors that are the input's doing. Their text is one sentence for the user."""

from collections.abc import Mapping


class InputError(ValueError):
    """Bad data or options. Anything else that is raised is a fault in gmdesk."""


class AmbiguousInput(InputError):
    """A file can be read in several ways. The window asks; the command line names the option."""

    def __init__(self, question: str, option: str, answers: Mapping[str, str]) -> None:
        super().__init__(question, option, answers)
        self.question = question
        self.option = option
        self.answers = answers  # the option's value -> what it means here

    def __str__(self) -> str:
        ways = " or ".join(f"{flag(self.option)} {value} ({text})" for value, text in self.answers.items())
        return f"{self.question.rstrip('.')}: give {ways}."


def flag(option: str) -> str:
    return "--" + option.replace("_", "-")
