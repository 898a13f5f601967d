"""A set of ranges in which none holds another, so that they sort alike by start and by end."""

from array import array


class Positions:
    """A set of positions that finds neighbours at C speed."""

    def __init__(self, members: range, n: int) -> None:
        self.flags = bytearray(n + 1)
        self.flags[members.start : members.stop] = b"\1" * len(members)

    def at_or_before(self, position: int) -> int:
        """-1 if there is none."""
        return self.flags.rfind(1, 0, position + 1)

    def at_or_after(self, position: int) -> int:
        """One past the last position if there is none."""
        found = self.flags.find(1, position)
        return len(self.flags) if found < 0 else found


class MaximalRanges:
    """It begins as all the ranges of `size` candidates."""

    def __init__(self, n: int, size: int) -> None:
        self.starts = Positions(range(n + 1 - size), n)
        self.ends = Positions(range(size, n + 1), n)
        self.end_of = array("i", range(size, n + 1 + size))  # by start
        self.start_of = array("i", range(-size, n + 1 - size))  # by end

    def has(self, start: int, end: int) -> bool:
        return bool(self.starts.flags[start]) and self.end_of[start] == end

    def insert(self, start: int, end: int) -> bool:
        """Adds a range and removes those that it holds, unless one holds it. Returns whether it was added."""
        if self.end_of[self.starts.at_or_before(start)] >= end:
            return False
        while (inner := self.starts.at_or_after(start)) <= end and self.end_of[inner] <= end:
            self.starts.flags[inner] = False
            self.ends.flags[self.end_of[inner]] = False
        self.starts.flags[start] = True
        self.ends.flags[end] = True
        self.end_of[start] = end
        self.start_of[end] = start
        return True
