"""What Needle raises. A call that raises has changed nothing."""


class NeedleError(ValueError):
    """The base of Needle's own errors."""


class VocabError(NeedleError):
    """The tokens, or their file, do not make a vocabulary."""


class SchemaError(NeedleError):
    """A schema is malformed, allows nothing or cannot be enforced. Each line is one problem."""


class FormatError(NeedleError):
    """A format is ambiguous or past a limit, or cannot hold a reply."""


class BindError(NeedleError):
    """A grammar cannot be matched with the tokens of a vocabulary."""


class MatchError(NeedleError):
    """A matcher refused a token, a text, a budget or a rollback."""


class ChoiceError(NeedleError):
    """A choice of tools cannot be followed."""


class ReadError(NeedleError):
    """A document or a reply is not valid."""


# By `needle_status`. The others are plain `ValueError`s.
OF_STATUS: dict[int, type[Exception]] = {
    4: MatchError,
    5: MatchError,
    6: MatchError,
    7: MatchError,
    8: VocabError,
    9: SchemaError,
    10: FormatError,
    11: BindError,
    12: BindError,
    13: ChoiceError,
    14: ReadError,
    15: RuntimeError,
}
