"""Everything that changes a repository. Each change is noted first, so that it can be put back.

by_hand, recovery     a search that goes a command at a time; clearing up after a run that died
worktrees, copies     temporary worktrees, and the copies of the user's files that they get
keeping               which of the user's files every probe gets
own_tree, record      a search's hold on the user's tree, and the note that is kept of it
nested, submodules    that tree with its submodules; how those are found, cloned and fetched
careful, saved        a checkout that loses nothing, and the files that it keeps aside
tree, stamps          git's commands for one working tree; the times of the files that it writes
files                 looks at, copies and removes files, without following a link out of a tree

docs/reference/safety.md states the rules that this code keeps.
"""
