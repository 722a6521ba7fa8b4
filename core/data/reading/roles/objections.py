"""Why a reading that the headers spell may still need the user's word: the structure suggests another."""

from collections.abc import Callable

from ..spellings import ROLES, comes_before, is_effect_size, is_plain_mean, role_of
from .assignment import Assignment
from .evidence import STRONG, belonging
from .layouts import MEANS_AND_SIZES, OUTCOMES_OF_ARMS, SPREAD_ROLES, Layout
from .profile import Profile
lazy from .ranking import Candidate

# Ranking is slow, and most tables do not need it.
type Ranking = Callable[[], list[Candidate]]

# In fewer rows, any two columns may be in order by chance.
_FEWEST_ROWS = 3
_TWO_ARMS = "the columns may be two arms"


def objection(assignment: Assignment, layout: Layout, ranking: Ranking) -> str | None:
    role = layout.needs[0]
    if role == "value":
        return _to_the_groups(assignment, ranking) or _to_the_values(assignment, ranking)
    if role == "mean":
        return _to_the_means(assignment, layout, ranking)
    if role == "events" and _has_other_numbers(assignment) and (found := ranking()):
        if found[0].is_own_estimate:
            return "the table has estimates of its own beside the counts"
        return _TWO_ARMS if _is_an_arm(assignment.profile(role), found[0]) else None
    return None


def _to_the_groups(assignment: Assignment, ranking: Ranking) -> str | None:
    """A "trial" that counts up may number the rows within each group."""
    group = assignment.profile("group")
    doubtful = "group" not in assignment.said.roles and group.mostly_counts_up
    if doubtful and (found := ranking()) and found[0].roles.get("group", group) is not group:
        return f"column {group.label} may only number the replicates"
    return None


def _to_the_values(assignment: Assignment, ranking: Ranking) -> str | None:
    value = assignment.profile("value")
    # Beside a total, a "response" may be a count of them.
    counted = value.is_whole and any(p.suggests("trials") for p in assignment.free)
    if (counted or role_of(value.header) != "value") and (found := ranking()):
        return _to_the_outcome("value", value, found[0], doubtful=True)
    return None


def _to_the_means(assignment: Assignment, layout: Layout, ranking: Ranking) -> str | None:
    mean, bare = assignment.profile("mean"), layout is MEANS_AND_SIZES
    if is_plain_mean(mean.header) and any(_is_mean_of_controls(p) for p in assignment.free):
        return _TWO_ARMS
    # A score with no spread may be a count, and a "mean age" may only describe the subjects.
    weakly_named = role_of(mean.header) != "mean" and len(mean.cells) >= _FEWEST_ROWS
    doubtful = weakly_named and (bare or mean.suggests("background"))
    # An effect size is seldom given without its error.
    bare_effect = bare and is_effect_size(mean.header)
    if not ((doubtful or bare_effect or _has_other_numbers(assignment)) and (found := ranking())):
        return None
    spreads = [(role, p) for role, p in found[0].roles.items() if role in SPREAD_ROLES]
    own = any(belonging(p, mean) > 0 if p.statistic else p.suggests(role) for role, p in spreads)
    if (bare_effect and spreads) or (bare and own):
        return f"no column is known to give the error of {mean.label}"
    if "events" in found[0].roles and not (bare or doubtful):
        # Whoever heads a proportion yi, and gives its error, means it to be pooled.
        return None
    return _to_the_outcome("mean", mean, found[0], doubtful=doubtful)


def _to_the_outcome(role: str, outcome: Profile, first: Candidate, *, doubtful: bool) -> str | None:
    """Any outcome may be one arm's, or follow from other columns. A doubtful one may be outweighed."""
    if _is_an_arm(outcome, first):
        return _TWO_ARMS
    outweighed = doubtful and first.evidence >= STRONG and first.roles.get(role) is not outcome
    if outweighed or first.roles.get("r") is outcome or outcome in first.explains:
        return f"column {outcome.label} may not be {ROLES[role][0]}"
    return None


def _is_an_arm(outcome: Profile, first: Candidate) -> bool:
    return outcome in map(first.roles.get, OUTCOMES_OF_ARMS)


def _is_mean_of_controls(column: Profile) -> bool:
    return column.statistic == "mean" and comes_before("", column.subject) and column.could_be_measured


def _has_other_numbers(assignment: Assignment) -> bool:
    return any(p.could_be_measured for p in assignment.free)
