"""Parses each action's words, in git's forms and in ours."""

import argparse
import os
import shutil
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from costsearch._git import BY_HAND, GitError, Mark, resolve, stored_file
from costsearch.cli._console import Parser


class ActionParser(Parser):
    """It leaves the words that are no options in `words`, and all of them in `typed`."""

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        return self.parse_words(args), []

    def parse_words(self, typed: Sequence[str]) -> argparse.Namespace:
        # It splits at the first "--" itself, because argparse's treatment of that varies by release.
        cut = typed.index("--") if "--" in typed else len(typed)
        parsed, unknown = super().parse_known_args(typed[:cut], argparse.Namespace(typed=list(typed)))
        if unwanted := self._sort_words(parsed, unknown, list(typed[cut:])):
            self.error(f"unrecognized arguments: {' '.join(unwanted)}")
        result: argparse.Namespace = parsed
        return result

    def _sort_words(self, parsed: argparse.Namespace, unknown: list[str], rest: list[str]) -> list[str]:
        """Puts the words into `parsed`, and returns any that have no place there. `rest` begins with "--"."""
        parsed.words = unknown + rest[1:]
        return [] if self.usage else parsed.words


class RunParser(ActionParser):
    """The first word that is no option begins the command, unless it is a FILE with "--" further on."""

    def _sort_words(self, parsed: argparse.Namespace, unknown: list[str], rest: list[str]) -> list[str]:
        if parsed.words and rest and _is_file(parsed.words[0], parsed):
            parsed.file, *options = parsed.words
            _, more = Parser.parse_known_args(self, options, parsed)
            unknown += more + parsed.words
        parsed.words = parsed.words + rest if parsed.words else rest[1:]
        return unknown


class StartParser(ActionParser):
    """Its words are FILE, OLD..NEW, or git's `NEW OLD... -- PATH...`, whose revisions become `marks`."""

    def _sort_words(self, parsed: argparse.Namespace, unknown: list[str], rest: list[str]) -> list[str]:
        if options := [word for word in unknown if word.startswith("-") and word != "-"]:
            return options
        if len(unknown) == 1 and parsed.journal and _is_file_of_start(unknown[0]):
            parsed.file = unknown.pop()
        elif unknown and ".." in unknown[0] and not parsed.git and not os.path.exists(unknown[0]):
            Parser.parse_known_args(self, [f"--git={unknown.pop(0)}"], parsed)
        revisions = unknown if rest else list(takewhile(_may_be_revision, unknown))
        parsed.marks = marks_of_revisions(revisions)
        parsed.path = parsed.path + unknown[len(revisions) :] + rest[1:]
        return revisions if parsed.git else []


def marks_of_revisions(revisions: Sequence[str]) -> list[Mark]:
    """Those of `start NEW OLD...`."""
    return [Mark("old" if place else "new", revision) for place, revision in enumerate(revisions)]


def _is_file(word: str, parsed: argparse.Namespace) -> bool:
    """Whether it is the FILE of `run FILE -- COMMAND`, and not the program of `run cargo test -- NAME`."""
    if parsed.git or parsed.range:
        return os.path.isfile(word) and not shutil.which(word)  # which is then refused
    if not shutil.which(word):
        return True
    is_under_way = parsed.journal is None and stored_file(BY_HAND)
    return os.path.isfile(word) and not is_under_way


def _is_file_of_start(word: str) -> bool:
    return ".." not in word or os.path.exists(word) or "/.." in f"/{word}"


def _may_be_revision(word: str) -> bool:
    """As in git, the revisions end at the first word that is none. Here that must be a path that exists."""
    try:
        return not os.path.lexists(word) or bool(resolve(word))
    except GitError:
        return False
