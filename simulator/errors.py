"""The error raised for a user's mistake, and the wording that such messages share."""

import difflib
from collections.abc import Iterable

_MOST_LISTED = 12


class InputError(ValueError):
    """Something the user gave cannot be used. The message names the cause and the cure.

    Example:
        >>> import wallwave as ww
        >>> try:
        ...     ww.load_scenario("two-rooms", {"receiver.noise": 4})
        ... except ww.InputError as error:
        ...     print("did you mean 'noise_db'?" in str(error))
        True
    """


def suggest(word: str, choices: Iterable[str]) -> str:
    """The cure for an unknown `word`: its nearest choice, or else what there is to choose."""
    by_folded = {choice.casefold(): choice for choice in choices}
    folded = word.casefold()
    # A key typed without its unit ("noise" for "noise_db") is the commonest slip.
    near = [name for name in by_folded if name.startswith(folded + "_")]
    near += difflib.get_close_matches(folded, by_folded, n=1, cutoff=0.6)
    if near:
        return f"did you mean '{by_folded[near[0]]}'?"
    if not by_folded:
        return "there are none to choose from"
    names = list(by_folded.values())
    more = ", ..." if len(names) > _MOST_LISTED else ""
    return f"choose from {', '.join(names[:_MOST_LISTED])}{more}"
