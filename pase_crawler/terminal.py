"""Keep text as text on a terminal."""


def printable(text: str) -> str:
    """A stranger's title must not send commands to the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
