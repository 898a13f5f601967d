"""What a search amounts to: the reruns that would confirm its answer, and its `Result`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from costsearch._core.model import finite
from costsearch._search.events import Rerun
from costsearch._search.evidence import Evidence
from costsearch._search.result import Finding, Result
from costsearch._search.spaces.arithmetic import total
from costsearch._search.state import State
from costsearch._strategy.strategy import Step


def possible_reruns(state: State) -> list[Rerun]:
    return [rerun for rerun in state.planner.reruns() if not _obstacle(state, rerun)]


def has_ended(state: State, *, confirm: bool) -> bool:
    """Whether a run has nothing more to try, whatever the budget."""
    if state.planner.finding().status == "searching":
        return False
    return not confirm or not (state.evidence.should_go_on_as_flaky or possible_reruns(state))


def result_of(state: State) -> Result[Any]:
    evidence = state.evidence
    finding = _finding(state)
    steps = tuple(_steps(state))
    bounds = (evidence.label(finding.early), evidence.label(finding.late))
    last_pass, first_fail = bounds if evidence.direction.late_fails else (None, None)
    last_fail, first_pass = (None, None) if evidence.direction.late_fails else bounds
    is_found = finding.status == "found"
    reason = _why_unconfirmed(state) if is_found else None
    result: Result[Any] = Result(
        status=finding.status,
        last_pass=last_pass,
        first_fail=first_fail,
        stated=evidence.labels(finding.stated),
        suspects=finding.suspects,
        probes=steps,
        spent=finite(total((step.paid for step in steps), evidence.space.zero)),
        first_pass=first_pass,
        last_fail=last_fail,
        contradiction=finding.conflict and evidence.labels(finding.conflict),
        paid=finite(total([evidence.paid], evidence.space.zero)),
        durations=tuple(verdict.seconds for verdict in evidence.verdicts),
        confidence=finding.confidence,
        rates=finding.rates,
        confirmed=is_found and reason is None,
        why_unconfirmed=reason,
        set_aside=evidence.set_aside_count,
    )
    if evidence.settings.metric is None:
        return result
    return replace(
        result,
        ratio=finding.ratio,
        readings=tuple(verdict.readings and verdict.readings[:] for verdict in evidence.verdicts),
        beside=evidence.labels(evidence.biller.other_node(verdict.beside) for verdict in evidence.verdicts),
        ends_ratio=finding.ends_ratio,
        gradual=finding.is_gradual,
        unexplained=tuple(map(evidence.labels, finding.unexplained)),
    )


def _finding(state: State) -> Finding:
    """The planner's finding, which is "ambiguous" if it rests on a bound that could not be checked."""
    evidence = state.evidence
    finding = state.planner.finding()
    if finding.status in ("searching", "contradicted"):
        return finding
    assumed = [node for node in evidence.space.first_probes if node not in evidence.stated_early]
    unchecked = list(filter(evidence.has_only_hints, evidence.bracket.vouchers))
    if finding.status in ("found", "ambiguous"):
        unchecked += [node for node in finding.stated if node in assumed or _missed_check(evidence, node)]
    if not unchecked:
        return finding
    suspects = finding.suspects
    if isinstance(suspects, tuple):  # a range of sizes stays a range
        suspects = (*(evidence.label(node) for node in unchecked if node != finding.late), *suspects)
    stated = [node for node in finding.stated if node not in assumed]
    return finding._replace(status="ambiguous", stated=stated, suspects=suspects)


def _missed_check(evidence: Evidence, node: int) -> bool:
    """Whether a stated bound should have been tested, and could not be."""
    if node in evidence.skipped:
        return evidence.settings.check_ends is not False
    return evidence.checks_ends and node in evidence.untestable


def _why_unconfirmed(state: State) -> str | None:
    obstacles = [_obstacle(state, rerun) for rerun in state.planner.reruns()]
    if None in obstacles:
        return "its bounds were not run again"
    return obstacles[0] if obstacles else None


def _obstacle(state: State, rerun: Rerun) -> str | None:
    """Why this rerun cannot be made, if it cannot."""
    evidence = state.evidence
    nodes = [rerun.node] if rerun.beside is None else [rerun.node, rerun.beside]
    if evidence.settings.check_ends is False and rerun.node in evidence.untested_bounds:
        return "the check of a stated end is turned off"
    if any(map(evidence.is_blocked, nodes)) and rerun.node not in evidence.shared_skips:
        return "a bound could not be tested"
    if evidence.fails_left == 0:
        return "the cap allows no more fails"
    if not evidence.affords(evidence.probe(rerun.node, rerun.beside), idle=state.running):
        return "the budget does not cover a rerun"
    return None


def _steps(state: State) -> Iterator[Step[Any]]:
    """The verdicts at the present prices, and readings as they are judged now."""
    biller = state.evidence.new_biller()
    for verdict in state.evidence.verdicts:
        reply = state.planner.judge(verdict.readings, verdict.beside) if verdict.readings else verdict.reply
        price = biller.probe(verdict.node, verdict.beside).price(reply)
        yield Step(state.evidence.label(verdict.node), reply, price)
        biller.follow(verdict)
