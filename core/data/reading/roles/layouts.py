"""The layouts that we know, and the conventions of the programs that write them."""

from typing import NamedTuple


class Layout(NamedTuple):
    needs: tuple[str, ...]  # roles
    takes: tuple[str, ...] = ()  # as well, where the table has them
    # Roles and signs that could change its meaning, if a column of one is left over.
    fears: tuple[str, ...] = ()
    raw: bool = False  # a row is an observation, not a group


SPREAD_ROLES = ("se", "variance", "lower", "upper", "margin", "sd", "sample_variance")
_BESIDE_AN_ERROR = ("group", "arm", "n", "df", "level", "k", *SPREAD_ROLES)

# In order of preference. Where a table has several measures of spread, they must agree.
SUMMARY_LAYOUTS = (
    Layout(("mean", "se"), _BESIDE_AN_ERROR, fears=("repeats", "df")),
    Layout(("mean", "variance"), _BESIDE_AN_ERROR, fears=("repeats", "df")),
    Layout(("mean", "lower", "upper"), _BESIDE_AN_ERROR, fears=("df", "level")),
    Layout(("mean", "margin"), _BESIDE_AN_ERROR, fears=("df",)),
    Layout(("mean", "n", "sd"), ("group", "arm", "weight", "sample_variance"), fears=("weight",)),
    Layout(("mean", "n", "sample_variance"), ("group", "arm", "weight"), fears=("weight",)),
    Layout(("mean", "n"), ("group", "weight"), fears=("weight", "uncertainty")),
)
RAW_LAYOUT = Layout(
    ("group", "value"),
    ("weight", "repeats", "arm"),
    fears=("weight", "repeats", "n", "se", "sd", "variance", "margin", "uncertainty", "arm", "measure"),
    raw=True,
)
# These are never taken on the strength of a header: a weight may be a person's, or a count of repeats.
NEVER_ASSUMED = ("weight", "repeats")

# metafor and meta write a spread beside the estimate that it belongs to, whatever other means there are.
PARTNERS = {"vi": "yi", "sei": "yi", "sete": "te"}

# Part of a form with its other columns missing: the sign of each, how many such columns, and what is needed.
INCOMPLETE = (
    (
        "two arms",
        4,
        "describe two arms; name their roles: n1, mean1 and sd1, or events1 and n1, and so for 2",
    ),
    ("ratio", 1, "is a ratio, and needs lower and upper bounds; or give its log and the log's se"),
    ("events", 1, "counts events, and needs a column of trials (n) or of exposure"),
    ("correlation", 1, "is a correlation, and needs a column of sizes (n)"),
)
