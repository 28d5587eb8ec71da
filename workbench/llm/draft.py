"""A reply while it arrives."""

from workbench.llm.backend import AttemptError, Piece

THINK, END_THINK = "<think>", "</think>"


class Draft:
    """Gathers the pieces, and holds back blanks and a `<think>` block at the start."""

    def __init__(self) -> None:
        self.has_thought = False
        self.has_think_block = False
        self.is_cut_off = False
        self.prompt_tokens: int | None = None
        self.reply_tokens: int | None = None
        self._texts: list[str] = []
        self._held = ""
        self._is_in_block = False

    @property
    def text(self) -> str:
        return encodable("".join(self._texts))

    def add(self, piece: Piece) -> str:
        """Returns the text that may be shown now."""
        if not isinstance(piece.text, str):
            raise AttemptError("bad_reply", "The server's `content` is not text. Check host=.")
        self.has_thought |= piece.is_thinking
        self.is_cut_off |= piece.is_cut_off
        self.prompt_tokens = piece.prompt_tokens or self.prompt_tokens
        self.reply_tokens = piece.reply_tokens or self.reply_tokens
        text = piece.text if self._texts else self._after_thinking(piece.text)
        if text:
            self._texts.append(text)
        return encodable(text)

    def finish(self) -> str:
        """Returns what was held back because it might have become a `<think>`."""
        rest = "" if self._is_in_block else self._held
        self._texts.append(rest)
        return rest

    def _after_thinking(self, text: str) -> str:
        text, self._held = self._held + text, ""
        if not self._is_in_block:
            text = text.lstrip()
            if text.startswith(THINK):
                self._is_in_block = self.has_thought = self.has_think_block = True
            elif THINK.startswith(text):
                self._held = text
                return ""
            else:
                return text
        _, end, after = text.partition(END_THINK)
        self._is_in_block = not end
        self._held = "" if end else text[-len(END_THINK) :]
        return after.lstrip()


def encodable(text: str) -> str:
    """Joins surrogate pairs that two pieces split, and replaces lone halves."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
