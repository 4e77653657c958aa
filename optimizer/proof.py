"""Stage 3: lay a problem out for the branch and bound, and run it on several threads."""

import threading
import time
from dataclasses import dataclass

import numpy as np

from fuels.ratio import Floats
from optimizer.archive import Archive
from optimizer.blends import Blends
from optimizer.clock import Effort
from optimizer.gauge import pack_of
from optimizer.kernels.branch import FEW, explore
from optimizer.kernels.front import KEY_WIDTH, rounded
from optimizer.kernels.quantities import Pack
from optimizer.kernels.state import CELL, GOAL, MAX_COALS, MAX_DEPTH, MAX_GOALS, MAX_OBJECTIVES, WALK, Best, Desk, Space
from optimizer.linear import implied_rows, row_of
from optimizer.problem import Goal, Problem, Rules
from optimizer.threads import cores, together
from surrogates.kernels.bank import scratch_for
from surrogates.kernels.jit import aligned, in_lanes
from surrogates.kernels.lanes import LANES
from surrogates.trees import TreeEnsemble

CHUNK_SECONDS = 0.005  # between looks at the clock and the archive
FIRST_BUDGET = 400


@dataclass(frozen=True)
class Proof:
    complete: bool
    sets: int
    cells: int


def can_prove(problem: Problem) -> bool:
    return (
        problem.rules.steps is not None
        and problem.rules.slots <= MAX_COALS
        and not problem.has_black_box
        and sum(not limit.goal.ratio for limit in problem.limits) + MAX_OBJECTIVES < MAX_GOALS
    )


def _floors(table: Floats, first: float) -> Floats:
    """Row p holds the least of `first` and the rows before p."""
    return np.minimum.accumulate(np.concatenate([np.full((1, table.shape[1]), first), table]))


def _places(goals: list[Goal], coals: int) -> Floats:
    """Each coal's pull on every ratio that the goals use, in standard deviations over the yard."""
    columns = []
    for goal in goals:
        ratios = goal.quantity.features or (goal.quantity.offset,)
        for ratio in ratios:
            pull = ratio.top - ratio.bottom * ratio.top.sum() / (ratio.bottom.sum() or 1.0)
            columns.append(pull / (pull.std() or 1.0) / len(ratios))
    return np.array(columns).reshape(-1, coals).T


def _lay_out(problem: Problem, rules: Rules, promise: Floats) -> tuple[Pack, Space]:
    assert rules.steps
    limits = [limit for limit in problem.limits if not limit.goal.ratio]
    goals = [*problem.objectives, *(limit.goal for limit in limits), Goal(problem.cost)]
    table = np.zeros(len(goals), GOAL)
    table["objective"] = -1
    table["objective"][: len(problem.objectives)] = range(len(problem.objectives))
    table["gain"], table["shift"], table["lignitic_shift"] = np.transpose([goal.terms for goal in goals])
    table["ceiling"][len(problem.objectives) : -1] = [limit.ceiling + 2 * limit.tolerance for limit in limits]

    def expense(number: int) -> tuple[bool, int]:
        model = goals[number].quantity.model
        return isinstance(model, TreeEnsemble), len(model.packed.reals) if model else 0  # type: ignore[attr-defined]

    sequence = sorted(range(len(goals) - 1), key=expense)
    if len(problem.objectives) > 1:  # the other objectives' bounds lower a ratio's ceiling
        sequence += [number for number, goal in enumerate(problem.objectives) if goal.ratio]
    order = np.lexsort((promise, rules.forced))
    order = order[rules.usable[order]]
    picks = in_lanes(rules.pick_table[0])
    space = Space(
        table,
        np.array(sequence),
        order,
        np.rint(np.column_stack(rules.span) * rules.steps),
        picks,
        _floors(picks[order], 0.0),
        in_lanes(rules.pick_table[1]),
        in_lanes(_places(goals[:-1], len(problem.coals))),
        np.zeros(1, np.int64),
        rules.steps,
        rules.slots,
    )
    return pack_of([goal.quantity for goal in goals], len(problem.coals)), space


def _snapshot(archive: Archive, space: Space, rows: Floats, penalty: Floats | None) -> Best:
    objectives = archive.evaluator.problem.objectives
    keys = np.zeros((MAX_OBJECTIVES + 1, len(archive)))
    keys[[*range(len(objectives)), MAX_OBJECTIVES]] = rounded(archive.ranks).T
    implied = []
    if len(objectives) == 1 and len(archive) and (ratio := objectives[0].ratio):
        ceiling = keys[0, 0] + abs(keys[0, 0]) * KEY_WIDTH
        rows = np.vstack([row_of(ratio, ceiling), rows])
        implied = implied_rows(ratio, ceiling, penalty)
    table = in_lanes(np.vstack([rows, *implied]).T)
    blends = archive.blends.widened(LANES)
    counts = np.rint(blends.shares * space.steps)
    return Best(in_lanes(keys, np.inf), blends.ids, counts, table, _floors(table[space.order], 1.0), len(rows))


def _desk(pack: Pack, room: int) -> Desk:
    return Desk(
        aligned(1, WALK),
        aligned(MAX_DEPTH, CELL),
        np.zeros(LANES, np.int64),
        np.zeros(LANES),
        aligned((2, pack.tops.shape[1] + LANES)),
        np.zeros((room + FEW, LANES), np.int64),
        np.zeros((room + FEW, LANES)),
        scratch_for(pack.bank, spare_inputs=3),
    )


def prove(archive: Archive, rules: Rules, rows: Floats, penalty: Floats | None, effort: Effort) -> Proof:
    """Offer the archive every blend that it would take, until time runs out."""
    problem = archive.evaluator.problem
    ratio = problem.objectives[0].ratio or problem.cost.offset
    level = archive.best if len(archive) and problem.objectives[0].ratio else np.nanmean([0, *ratio.alone()])
    pack, space = _lay_out(problem, rules, ratio.top - level * ratio.bottom + (0 if penalty is None else penalty))
    room = 16 if len(problem.objectives) == 1 else 512
    desks = [_desk(pack, room) for _ in range(effort.threads or cores())]
    started = list[Desk]()
    best, lock, stop = _snapshot(archive, space, rows, penalty), threading.Lock(), threading.Event()

    def work(thread: int) -> None:
        nonlocal best
        desk, budget = desks[thread], FIRST_BUDGET
        started.append(desk)
        try:
            while not desk.walk["done"][0] and effort.left > 0 and not stop.is_set():
                began = time.perf_counter()
                explore(pack, space, best, desk, budget, room)
                found = int(desk.walk["found"][0])
                if found < room:
                    pace = CHUNK_SECONDS / (time.perf_counter() - began)
                    budget = max(1, int(budget * min(pace, 2.0)))
                with lock:
                    if archive.offer(Blends(desk.found_ids[:found], desk.found_counts[:found] / space.steps)):
                        best = _snapshot(archive, space, rows, penalty)
                    if archive.satisfied:
                        stop.set()
                if thread == 0:
                    reached = desk.walk["positions"][0, 0] / max(len(space.order), 1)
                    effort.tell("Proving", min(float(reached), 1.0) ** rules.slots)
        except BaseException:
            stop.set()
            raise

    together(work, len(desks))
    walks = np.concatenate([desk.walk for desk in started])
    return Proof(bool(walks["done"].all()), int(walks["sets"].sum()), int(walks["cells"].sum()))
