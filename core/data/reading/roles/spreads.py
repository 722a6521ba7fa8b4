"""What a summary's spread columns describe. Taking the observations' for the mean's is wrong by √n."""

import numpy as np

from ....errors import field_error
from ....numerics.arrays import Array
from ..asking import Doubt, Unplaced
from ..spellings import is_effect_size, is_plain_mean, word
from .assignment import Assignment
from .profile import Profile

# Sizes, sums and errors that should agree do so to this share, which leaves room for rounding.
_AGREEING = 0.02


def settle_spreads(assignment: Assignment) -> None:
    roles = assignment.roles
    if "n" in roles and "n" not in assignment.said.roles and word(assignment.header("n")) != "n":
        _refuse_row_numbers(assignment)
    for present, missing in (("lower", "upper"), ("upper", "lower")):
        if present in roles and missing not in roles:
            if present in assignment.said.roles:
                raise Unplaced(f"no column gives the {missing} bound")
            del roles[present]
    if "k" in roles and "margin" not in roles:
        if "k" in assignment.said.roles:
            raise field_error("columns", "k goes with a margin")
        _settle_coverage_factor(assignment)
    if "variance" in roles and "variance" not in assignment.said.roles and not roles.keys() & {"se", "lower"}:
        _settle_variance(assignment)
    if "sample_variance" in roles and "n" not in roles:
        raise Unplaced("a sample variance needs the sizes (n)")
    if "sd" in roles:
        _settle_sd(assignment)


def _refuse_row_numbers(assignment: Assignment) -> None:
    if assignment.profiles[assignment.roles["n"]].counts_rows:
        choices = {"it numbers the rows": {"n": ""}, "it is the size": {"n": assignment.handle("n")}}
        raise Doubt(f"column {assignment.label('n')} runs 1, 2, 3 and so on", choices)


def _settle_coverage_factor(assignment: Assignment) -> None:
    k = assignment.profiles[assignment.roles.pop("k")]
    bare_u = (
        "se" in assignment.roles
        and word(assignment.header("se")) == "u"
        and "se" not in assignment.said.roles
    )
    if bare_u and k.is_positive and k.numbers.max() < 5:
        u, factor = assignment.handle("se"), assignment.table.handle(k.column)
        choices = {
            "it is k times the standard error": {"margin": u, "k": factor},
            "it is the standard error": {"se": u},
        }
        raise Doubt(f"column {assignment.label('se')} stands beside a coverage factor k", choices)


def _possible_sizes(assignment: Assignment) -> list[Profile]:
    if "n" in assignment.roles:
        return [assignment.profiles[assignment.roles["n"]]]
    if assignment.said.rest_unused or "n" in assignment.said.roles:
        return []
    return [profile for profile in assignment.free if profile.could_be_sizes]


def _agree(ours: Array, theirs: Array) -> bool:
    both = ~np.isnan(ours + theirs)
    return bool(both.any() and np.allclose(ours[both], theirs[both], rtol=_AGREEING, atol=0))


def _settle_variance(assignment: Assignment) -> None:
    roles, spelling = assignment.roles, word(assignment.header("variance"))
    if spelling not in ("variance", "var", "v"):
        return
    values = {role: assignment.profiles[column].values for role, column in roles.items()}
    # A spreadsheet's ANOVA summary has Count, Sum, Average and Variance.
    sums = [profile.values for profile in assignment.free if word(profile.header) == "sum"]
    anova = "n" in roles and any(_agree(total, values["n"] * values["mean"]) for total in sums)
    if anova or ("sd" in roles and "n" in roles and _agree(values["variance"], values["sd"] ** 2)):
        roles["sample_variance"] = roles.pop("variance")
        return
    plain = is_plain_mean(assignment.header("mean"))
    sizes = _possible_sizes(assignment) if plain or "n" in roles else []
    if (plain and (sizes or spelling != "variance")) or (sizes and spelling != "variance"):
        raise _ambiguous(assignment, "variance", sizes)


def _settle_sd(assignment: Assignment) -> None:
    roles, said = assignment.roles, "sd" in assignment.said.roles
    plain, sizes = is_plain_mean(assignment.header("mean")), _possible_sizes(assignment)
    if roles.keys() & {"se", "variance", "lower", "margin"}:
        if "n" not in roles and "se" in roles:
            # The sizes may be there under a name that we do not know: sd²/se² tells.
            sd, se = (assignment.profiles[roles[role]].values for role in ("sd", "se"))
            with np.errstate(divide="ignore", invalid="ignore"):
                matching = [size for size in sizes if _agree(size.values**0.5, sd / se)]
            if matching:
                roles["n"] = matching[0].column
    elif "n" in roles:
        named = "mean" in assignment.said.roles and not is_effect_size(assignment.header("mean"))
        if not (plain or said or named):
            raise _ambiguous(assignment, "sd", sizes)
    elif sizes or plain or said:
        raise _ambiguous(assignment, "sd", sizes)
    else:
        roles["se"] = roles.pop("sd")


def _ambiguous(assignment: Assignment, role: str, sizes: list[Profile]) -> Unplaced:
    needs = "" if sizes else ", which would need a column of sizes (n)"
    cause = f"is ambiguous: it may describe the mean, or single observations{needs}"
    as_error = {"it is the standard error": {"sd": "", "se": assignment.handle(role)}}
    return Unplaced(
        f"column {assignment.label(role)} {cause}", as_error if "sd" in assignment.said.roles else {}
    )
