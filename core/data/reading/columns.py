"""Which column plays which role: the user's word first, then the usual spellings, and never a guess."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from ...errors import ColumnsError, InputError, field_error, listed, quoted
from .cells import is_missing, is_number
from .instructions import Instructions
from .spellings import RATIOS, ROLES, is_plain_mean, key, role_of, role_within, word
from .table import FileTable

PRECISIONS = ("se", "variance", "lower", "upper", "sd", "sample_variance")


@dataclass(frozen=True)
class Layout:
    roles: dict[str, int]
    covariates: dict[int, bool]  # whether each is a category
    name_candidates: list[int]
    options: Mapping[str, str]

    @property
    def numeric(self) -> list[int]:
        measures = [column for role, column in self.roles.items() if role != "group"]
        return measures + [column for column, category in self.covariates.items() if not category]

    def describe(self, table: FileTable, meanings: Mapping[str, str]) -> list[str]:
        parts = [
            f"{table.label(self.roles[role])} as {text}"
            for role, text in meanings.items()
            if role in self.roles
        ]
        kinds = {True: "a categorical covariate", False: "a numeric covariate"}
        return parts + [f"{table.label(column)} as {kinds[kind]}" for column, kind in self.covariates.items()]


def assign(table: FileTable, instructions: Instructions) -> Layout:
    roles = {role: _find(table, name, "columns") for role, name in instructions.roles.items() if name}
    covariates = {
        _find(table, name, "covariates"): factor for name, factor in instructions.covariates.items()
    }
    covariates = {column: factor or not _is_numeric(table, column) for column, factor in covariates.items()}
    taken = [*roles.values(), *covariates]
    if len(set(taken)) < len(taken):
        raise field_error("columns", f"column {table.label(max(taken, key=taken.count))} is given two roles")
    found = _by_spelling(table, instructions, taken)
    names = sorted(
        found.pop("group", []), key=lambda column: ROLES["group"].index(word(table.header[column]))
    )
    if names and word(table.header[names[0]]) == "group":
        names = [column for column in names if word(table.header[column]) == "group"]

    said_precision = roles.keys() & set(PRECISIONS)
    if said_precision:
        found = {
            r: c
            for r, c in found.items()
            if r not in PRECISIONS or (r in ("lower", "upper") and said_precision & {"lower", "upper"})
        }
    measures = (roles.keys() | found.keys()) & {"n", "mean", *PRECISIONS}
    if "value" in roles and not roles.keys() & measures:
        found, measures = {}, set()
    elif measures:
        # Beside a size or an error, a value is a group's mean.
        values = found.pop("value", [])
        if "value" in roles:
            roles.setdefault("mean", roles.pop("value"))
        if "mean" in roles:
            found.pop("mean", None)
        elif values:
            found.setdefault("mean", values)
    for role, columns in found.items():
        roles[role] = _only(table, role, columns)

    free = [c for c in range(len(table.header)) if c not in (*roles.values(), *covariates, *names)]
    numeric = [column for column in free if _is_numeric(table, column)]
    text = [column for column in free if column not in numeric and any(table.first.column(column))]
    if not table.named and not roles:
        raise _headerless(table, numeric, text)
    if measures:
        size = roles.get("n")
        if (
            size is not None
            and "n" not in instructions.roles
            and word(table.header[size]) != "n"
            and _counts_rows(table, size)
        ):
            choices = {"it is the size": f"n={table.handle(size)}", "it numbers the rows": "n="}
            raise ColumnsError(f"column {table.label(size)} runs 1, 2, 3 and so on", choices)
        _settle_summary(table, roles, numeric, said=bool(said_precision))
        return Layout(
            roles,
            covariates,
            [] if "group" in instructions.roles else names or text,
            instructions.options,
        )
    if "group" not in roles:
        # A column that names each row afresh is no grouping, whatever it is called.
        recurring = [c for c in (*names, *text) if len(set(cells := table.first.column(c))) < len(cells)]
        if names and (word(table.header[names[0]]) == "group" or len(table.first.rows) > 150):
            recurring = names
        roles["group"] = _only(
            table, "group", [c for c in names if c in recurring] or recurring or names or text or numeric
        )
    if "value" not in roles:
        roles["value"] = _lone_value(
            table, roles["group"], [c for c in numeric if c != roles["group"] and table.header[c]]
        )
    return Layout(roles, covariates, [], instructions.options)


def _by_spelling(table: FileTable, instructions: Instructions, taken: list[int]) -> dict[str, list[int]]:
    def matching(rule: Callable[[str], str | None]) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for column, name in enumerate(table.header):
            if (role := rule(name)) and column not in taken and role not in instructions.roles:
                found.setdefault(role, []).append(column)
        return found

    found = matching(role_of)
    if (found.keys() | instructions.roles.keys()) & {"value", *PRECISIONS}:
        return found
    # Headers such as mean_score and sd_score, where the table is a summary by their account.
    loosely = matching(role_within) | found
    return loosely if "mean" in loosely and loosely.keys() & {"n", "se", "sd"} else found


def _find(table: FileTable, name: str, field: str) -> int:
    for same in (lambda header: header == name, lambda header: key(header) == key(name) != ""):
        if matches := [column for column, header in enumerate(table.header) if same(header)]:
            if len(matches) > 1:
                raise field_error(
                    field, f"{len(matches)} columns are named {quoted(name)}; give a position instead"
                )
            return matches[0]
    if name.isdecimal() and len(name) < 9 and 1 <= int(name) <= len(table.header):
        return int(name) - 1
    raise field_error(field, f"there is no column {quoted(name)}; the table has {_all_columns(table)}")


def _all_columns(table: FileTable) -> str:
    return listed([table.label(column) for column in range(len(table.header))], 20)


def _is_numeric(table: FileTable, column: int) -> bool:
    cells = [cell for cell in table.first.column(column) if not is_missing(cell)]
    return bool(cells) and 2 * sum(map(is_number, cells)) >= len(cells)


def _only(table: FileTable, role: str, columns: list[int]) -> int:
    columns = [column for column in columns if word(table.header[column]) == role] or columns
    if not columns:
        raise ColumnsError(f"no column gives the {role}; the table has {_all_columns(table)}")
    if len({tuple(table.first.column(column)) for column in columns}) > 1:
        raise ColumnsError(f"more than one column could be the {role}", _each_as(table, role, columns))
    return columns[0]


def _each_as(table: FileTable, role: str, columns: list[int]) -> dict[str, str]:
    return {
        f"{table.label(column)} is the {role}": f"{role}={table.handle(column)}" for column in columns[:12]
    }


def _lone_value(table: FileTable, group: int, numeric: list[int]) -> int:
    """A table with no known measure is raw rows only if its groups recur."""
    labels = table.first.column(group)
    if len(numeric) > 1 and len(set(labels)) == len(labels):
        raise ColumnsError(
            f"the columns' names do not say what they hold; the table has {_all_columns(table)}",
            _readings(table, numeric, f"group={table.handle(group)},"),
        )
    return _only(table, "value", numeric)


def _headerless(table: FileTable, numeric: list[int], text: list[int]) -> InputError:
    group = f"group={text[0] + 1}," if text else ""
    choices = _readings(table, numeric, group)
    if len(table.header) == 2:
        choices["raw rows: group, value"] = "group=2,value=1" if text == [1] else "group=1,value=2"
    return ColumnsError("the table has no header row; add one, or name its columns by position", choices)


def _readings(table: FileTable, numeric: list[int], prefix: str) -> dict[str, str]:
    usual = {
        2: ("mean se", "mean variance", "n mean"),
        3: ("n mean sd", "n mean se", "mean sd n", "mean lower upper"),
    }
    return {
        ", ".join(roles.split()): prefix
        + ",".join(
            f"{role}={table.handle(column)}" for role, column in zip(roles.split(), numeric, strict=False)
        )
        for roles in usual.get(min(len(numeric), 3), ())
    }


def _settle_summary(table: FileTable, roles: dict[str, int], numeric: list[int], *, said: bool) -> None:
    numeric = [column for column in numeric if table.header[column] or not table.named]
    if "mean" not in roles:
        if ratios := [column for column in numeric if word(table.header[column]) in RATIOS]:
            raise ColumnsError(
                f"column {table.label(ratios[0])} is a ratio; give its log, and the log's se or bounds"
            )
        choices = _each_as(table, "mean", numeric)
        if roles.keys() - {"group"} == {"n"}:
            choices[f"these are raw rows of {table.label(roles['n'])}"] = f"value={table.handle(roles['n'])}"
        raise ColumnsError(f"no column gives the mean; the table has {_all_columns(table)}", choices)
    if ("lower" in roles) != ("upper" in roles):
        missing = "upper" if "lower" in roles else "lower"
        if not roles.keys() & {"se", "variance"}:
            raise ColumnsError(f"no column gives the {missing} bound", _each_as(table, missing, numeric))
        del roles["lower" if missing == "upper" else "upper"]
    if not roles.keys() & {"n", *PRECISIONS}:
        choices = _each_as(table, "se", numeric) | {
            "these are raw rows": f"mean=,value={table.handle(roles['mean'])}"
        }
        raise ColumnsError("no column gives a standard error (se), variance, interval or size (n)", choices)
    if "n" not in roles and "sample_variance" in roles:
        raise ColumnsError("a sample variance needs the sizes (n)", _each_as(table, "n", numeric))
    if not said or ("sd" in roles and "n" not in roles):
        _refuse_doubtful_spread(table, roles, numeric)
    if roles.keys() & {"se", "variance", "lower"}:
        roles.pop("sd", None)
        roles.pop("sample_variance", None)
    elif "sd" in roles and "n" not in roles:
        roles["se"] = roles.pop("sd")


def _refuse_doubtful_spread(table: FileTable, roles: dict[str, int], numeric: list[int]) -> None:
    """Taking the observations' spread for the mean's, or the reverse, is wrong by a factor of √n."""
    if roles.keys() & {"se", "lower"}:
        return
    plain_mean = is_plain_mean(table.header[roles["mean"]])
    if "variance" in roles:
        column, meanings = roles["variance"], ("variance", "variance", "sample_variance")
        sizes = [roles["n"]] if "n" in roles and word(table.header[column]) in ("var", "v") else []
    elif "sd" in roles:
        column, meanings = roles["sd"], ("standard error", "se", "sd")
        if "n" in roles:
            sizes = [] if plain_mean else [roles["n"]]
        else:
            sizes = [other for other in numeric if _could_be_sizes(table, other)]
    else:
        return
    if sizes:
        name, handle = table.label(column), table.handle(column)
        choices = {f"{name} is the {meanings[0]} of the mean": f"{meanings[1]}={handle}"}
        for size in sizes[:4]:
            meaning = f"{name} is the spread of the {table.label(size)} observations"
            choices[meaning] = f"{meanings[2]}={handle},n={table.handle(size)}"
        raise ColumnsError(
            f"column {name} is ambiguous: it may describe the mean or single observations", choices
        )


def _could_be_sizes(table: FileTable, column: int) -> bool:
    cells = [cell.strip() for cell in table.first.column(column)]
    whole = all(cell.isdigit() for cell in cells if not is_missing(cell))
    return whole and key(table.header[column]) != "year" and not _counts_rows(table, column)


def _counts_rows(table: FileTable, column: int) -> bool:
    return all(cell.strip() == str(row) for row, cell in enumerate(table.first.column(column), 1))
