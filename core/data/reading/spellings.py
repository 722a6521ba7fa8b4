"""What columns are usually called. A spelling is a header without its case, spaces or punctuation."""

import contextlib
import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from ..forms import COLUMNS, CORRELATION, ERROR, EVENTS, EXPOSURE, MEAN, OF_MEANS, RATIO, SIZE, WEIGHT

# Beside one of these, a standard error is known and an `sd` is as often a standard error.
EFFECT_SIZES = "yi estimate est effect effectsize effectestimate te es smd logor logrr loghr coef coefficient"

# Beside a count of events, these are its n.
TRIALS = (
    "trials attempts visitors visits operations patients total atbats ab tested population admissions views"
)

# What `columns` can make a column, with its meaning and its spellings. Names of groups are in order
# of preference.
ROLES = {
    "group": (
        "the name",
        "group groups groupname groupid grp name label study studlab studyname studyid school clinic "
        "hospital batch site centre center trial cluster area smallarea county region team lab laboratory "
        "subject participant patient class unit id author",
    ),
    "value": (
        "one observation",
        "value values y response outcome observation measurement score result yield",
    ),
    **{column.name: (column.meaning, column.spellings) for form in OF_MEANS for column in form.columns},
    "mean": (MEAN.meaning, f"{MEAN.spellings} emmean lsmean {EFFECT_SIZES}"),
    "se": (ERROR.meaning, f"{ERROR.spellings} u uc ux standarduncertainty stderrormean"),
    "weight": ("the weight", f"weight weights wt wts wgt w exposure volume {WEIGHT.spellings}"),
    "repeats": ("how often the row occurs", "freq frequency repeats times fweight"),
    "variance": ("the variance of the mean", "variance vi var v samplingvariance se2 vardir"),
    "sample_variance": ("the variance of single observations", "samplevariance s2"),
    "lower": (
        "the lower bound",
        "lower lo low lb lcl lci ll cilb cilo cilow cilower lowerci cistart conflow lowerbound lowerlimit "
        "lwr lowercl asymplcl lowerhpd meancilower lowerclm lclm",
    ),
    "upper": (
        "the upper bound",
        "upper hi high ub ucl uci ul ciub cihigh ciup cihi ciupper upperci ciend confhigh upperbound "
        "upperlimit upr uppercl asympucl upperhpd meanciupper upperclm uclm",
    ),
    "margin": ("the margin of error", "moe margin marginoferror halfwidth expandeduncertainty"),
    "k": ("the coverage factor", "k coveragefactor"),
    "level": ("the level", "level width ci cilevel conflevel confidence confidencelevel alpha"),
    "arm": ("the arm", ""),
    "parent": ("the parent", ""),
    **{f"others{arm}": (f"the non-events{arm and ' in arm '}{arm}", "") for arm in ("", "1", "2")},
    **{f"sample_variance{arm}": (f"the variance of single observations in arm {arm}", "") for arm in "12"},
    **{f"se{arm}": (f"the standard error in arm {arm}", "") for arm in "12"},
}  # fmt: skip
# The other forms' spellings count only where a table has the whole form.
ROLES |= {name: (column.meaning, "") for name, column in COLUMNS.items() if name not in ROLES}

# Columns that we cannot use, but that could change what the others mean.
SIGNS = {
    "arm": "arm treatment treat trt treated condition intervention",
    "measure": "variable measure parameter analyte metric indicator statistic units",
    "flag": "exclude excluded include included omit outlier valid invalid reject rejected",
    "uncertainty": "uncertainty unc error err plusminus",
    "parent": "parent study studyid studlab paper article district batch site cluster experiment",
    "time": "year date month week day",
    "index": "id index row obs no nr rownames unnamed0 x replicate rep run",
}

_ROLE_OF = {spelling: role for role, (_, spellings) in ROLES.items() for spelling in spellings.split()}
_IN_OTHER_FORMS = {
    spelling: role
    for role, spellings in (
        *((name, column.spellings) for name, column in COLUMNS.items()),
        *{"others1": "bi tneg", "others2": "di cneg"}.items(),
    )
    for spelling in spellings.split()
}
_NEGATIONS = ("no", "non", "not", "un", "dis")
_NON_EVENTS = ("failures", "nonevents", "misses", "survivors")
# The words of a longer header that say which statistic it holds, as in "Divorce SE" or var_income.
_STATISTICS = {
    "mean": "mean avg average",
    "n": "n count",
    "se": "se sem stderr stderror",
    "sd": "sd std stdev stddev",
    "variance": "var variance vi",
    "margin": "moe margin",
    "lower": "lower low lo lb lcl lci ll",
    "upper": "upper higher high hi ub ucl uci ul",
}
_STATISTIC_OF = {word: role for role, words in _STATISTICS.items() for word in words.split()}
_FILLERS = frozenset(
    ["of", "the", "ci", "cl", "conf", "confidence", "interval", "limit", "bound", "estimate", "95", "90"]
)
_PHRASES = {
    r"\b(standard|std|st) err(or)?\b": "se",
    r"\b(standard|std|st) dev(iation)?\b": "sd",
    r"of error|\bsd units\b": "",
    r"\bci l\b": "lower",
    r"\bci u\b": "upper",
}
# Words that make a reading likelier, but are never enough to go on without asking.
_CLUES = {
    "events": f"{EVENTS.spellings} r x y k d e ri dead died killed mortality pos infected made wins won "
    "correct yes responded responses resp converted num numerator errors accidents affected incidents claims "
    "readmissions recurrences complications w pass passed approved accepted admitted upvotes tp scored sum "
    "ill casos eventos cas fälle",
    "others": "others failures fail failed nonevents noncases non not neg negative misses missed survivors "
    "survived alive healthy no without controls lost losses l rejected denied incorrect wrong downvotes fn "
    "well",
    "negation": "non not without nonevents noncases",
    "n": f"{SIZE.spellings} {TRIALS} tot pop denom denominator subjects participants sample births tries "
    "d freq risk exposed randomized randomised enrolled examined inspected screened "
    "anzahl effectif tamaño tamanho размер",
    "trials": TRIALS,
    "exposure": f"{EXPOSURE.spellings} e py pys pyr years months days followup miles area",
    "mean": f"{_STATISTICS['mean']} {EFFECT_SIZES} m mi xbar y diff beta "
    "media média moyenne mittelwert среднее",
    "sd": f"{_STATISTICS['sd']} s sdi σ sigma rsd cv "
    "dp desvio desviación écart standardabweichung откл отклонение",
    **dict.fromkeys(("variance", "sample_variance"), f"{_STATISTICS['variance']} v sigma2"),
    **{role: _STATISTICS[role] for role in ("se", "margin")},
    **{role: f"{_STATISTICS[role]} {role[0]}" for role in ("lower", "upper")},
    "value": f"{ROLES['value'][1]} log conc concentration gain weight strength rt rating",
    "group": f"{ROLES['group'][1]} student pupil child worker operator animal litter brood plot block farm "
    "herd ward district state country player experiment variety gen genotype treatment trt",
    "identifier": "id geoid code fips zip zipcode postcode phone ssn npi key lat latitude lon long longitude "
    "pmid doi",
    "background": "age sex gender time days dose population pop bmi baseline row col column block rep "
    "pre before p pvalue pval median min max",
    "ratio": RATIO.spellings,
    "log": "log ln",
    "r": f"{CORRELATION.spellings} rho rxy pearson spearman",
}
_CLUE_WORDS = {clue: frozenset(words.split()) for clue, words in _CLUES.items()}
_HINTS = {
    "weight": r"weight|wgt|\bwts?\b",
    "uncertainty": r"\b(unc|uncert\w*|err|erro(rs?|re)?|erreur|\w*fehler|stderr|se|sem|u)\b",
    "df": r"\b(d|den|denom|e|eff|res|resid)?(df|dof)\b",
}
_LEVEL = re.compile(r"(?<![\d.])(\d\d(?:\.\d+)?) ?%|(?<![\d.])(68|80|89|90|95|99)(?!\.?\d)")
_WITH_LEVEL = ("lower", "upper", "margin")
# As R, Stan, ArviZ, statsmodels and INLA head a quantile: 2.5 %, X2.5.., Q2.5, hdi_3%, [0.025, 0.025quant.
_PERCENTILE = re.compile(r"(?:hdi_|eti_)?([\d.]+?) ?%|x([\d.]+?)\.\.?|q([\d.]+)", re.IGNORECASE)
_QUANTILE = re.compile(r"\[(0\.\d+)|(0\.\d+)(?:\]|quant)")
# As in the US Census Bureau's B19013_001M.
CENSUS_MARGIN = r"_\d{3,4}P?M$"
_MARGIN = re.compile(rf"(?:^|[(±] ?)2 ?(?:σ|sigma|se)\b|{CENSUS_MARGIN}", re.IGNORECASE)
_DURATION = re.compile(r"(?<!\d )\b(days|weeks|months|years|hours|minutes|miles|pys?)\b")
_LONGEST = 200
# Fewer letters than this turn up inside other words by chance.
_SHORT_WORD = 4


@lru_cache(maxsize=4096)
def key(header: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", header).casefold())


@lru_cache(maxsize=4096)
def word(header: str) -> str:
    """The spelling that a header matches, once a unit or an interval's level is set aside."""
    bare = re.sub(r"\(.*?\)|\[.*?\]", "", header[:_LONGEST])
    if _ROLE_OF.get(bound := key(_LEVEL.sub("", bare))) in _WITH_LEVEL or bound in ("uci", "lci"):
        return bound
    # In "mean (sd)" or "SD (mean)" the brackets hold more than a unit.
    return key(header) if key(header).replace(key(bare), "", 1) in _ROLE_OF else key(bare)


def role_of(header: str) -> str | None:
    # Laboratories write u for a standard uncertainty, and U for k times that.
    if re.match(r"\s*U\b", header) and word(header) == "u":
        return "margin"
    return "se" if re.fullmatch(r"u ?\(.*\)", header.strip()) else _ROLE_OF.get(word(header))


@lru_cache(maxsize=4096)
def spells(header: str) -> frozenset[str]:
    """Its roles in any form, whether or not the rest of that form is there."""
    others = "others" if word(header) in _NON_EVENTS else None
    return frozenset(filter(None, (role_of(header), _IN_OTHER_FORMS.get(word(header)), others)))


def known_as(header: str) -> str | None:
    return role_of(header) or min(spells(header), default="n" if word(header) in TRIALS.split() else None)


def is_sign_of(header: str, sign: str) -> bool:
    return word(header) in SIGNS[sign].split()


def hints_at(header: str, role: str) -> bool:
    """Whether a longer header, such as survey_weight or DenDF, has a word for this role in it."""
    return (
        role in _HINTS and re.search(_HINTS[role], header[:_LONGEST].casefold().replace("_", " ")) is not None
    )


def level_in(text: str) -> float | None:
    found = _LEVEL.search(text)
    return float(found[1] or found[2]) / 100 if found else None


def _tail_area(header: str) -> float | None:
    for pattern, whole in ((_PERCENTILE, 100), (_QUANTILE, 1)):
        if found := pattern.fullmatch(header.strip()[:_LONGEST]):
            with contextlib.suppress(ValueError):
                return float(next(filter(None, found.groups()))) / whole
    return None


def quantile_bounds(headers: Sequence[str]) -> tuple[int, int, float] | None:
    """The outermost pair of columns headed by matching tail areas, and the level between them."""
    areas = {round(area, 9): column for column, header in enumerate(headers) if (area := _tail_area(header))}
    low = min((area for area in areas if area < 0.5 and round(1 - area, 9) in areas), default=None)
    return None if low is None else (areas[low], areas[round(1 - low, 9)], round(1 - 2 * low, 9))


@lru_cache(maxsize=4096)
def words(header: str) -> tuple[str, ...]:
    """Parted at punctuation, numbers and capitals: meanAge1 has three."""
    spelled_out = re.sub(r"(?i)^no\.|\bno(\. |[ _](?=of))", "number ", header[:_LONGEST])
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})", " ", spelled_out)
    text = " ".join(re.findall(r"\d+|[^\W\d_]+", parted.casefold()))
    for phrase, short in _PHRASES.items():
        text = re.sub(phrase, short, text)
    return tuple(text.split())


@lru_cache(maxsize=2**14)
def has_clue(parts: tuple[str, ...], clue: str) -> bool:
    """Of a header's words. A single letter counts only if it is all of them, or n, σ or a final r."""
    whole, known = "".join(parts), _CLUE_WORDS[clue]
    telling = {whole, *(part for part in parts if len(part) > 1 or part in "nσ"), *{clue} & {*parts[-1:]}}
    # A longer word counts in either number, and at the end of another, as in ncases or maletotal.
    ends = {part[start:] for part in parts for start in range(len(part) - _SHORT_WORD)}
    return not known.isdisjoint(
        telling | ends | {f"{end}s" for end in ends} | {end.removesuffix("s") for end in ends}
    )


def is_negation(event: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Of two headers' or cells' words: cured and "not cured", agree and disagree."""
    fused = {(prefix + event[0],) for prefix in _NEGATIONS if len(event) == 1}
    return bool(event) and other in fused | {(prefix, *event) for prefix in _NEGATIONS}


def is_opposite(event: tuple[str, ...], other: tuple[str, ...]) -> bool:
    named = has_clue(event, "events") and has_clue(other, "others") and not has_clue(event, "others")
    return named or is_negation(event, other)


def role_within(header: str) -> tuple[str, str] | None:
    """The role that one word of a longer header names, and the rest: ("sd", "score") for sd_score."""
    parts = words(header)
    named = [part for part in parts if part in _STATISTIC_OF]
    # In count.mean a count is what was measured, and in "SE of the mean" a mean is.
    for measured in ("count", "mean"):
        named = [part for part in named if part != measured] or named
    roles = {_STATISTIC_OF[part] for part in named}
    if len(roles) != 1:
        return None
    (role,) = roles
    rest = [part for part in parts if part not in {*named, "mean", *_FILLERS}]
    return role, "".join(rest)


@lru_cache(maxsize=4096)
def statistic_in(header: str) -> tuple[str, str]:
    """The statistic that a header names, if any, and what that is a statistic of."""
    within = role_within(header)
    if (role := role_of(header)) in (*_STATISTICS, "sample_variance", "df"):
        return within if within and within[0] == role == "mean" else (role, "")
    if word(header) == "ci" or _MARGIN.search(header):
        return "margin", ""
    if (area := _tail_area(header)) and area != 0.5:
        return "lower" if area < 0.5 else "upper", ""
    if key(header).endswith("plusminus"):
        return "sd", key(header).removesuffix("plusminus")
    counted = "error" not in words(header) and has_clue(words(header), "events")
    if not within and (header.startswith(("±", "+/-")) or (hints_at(header, "uncertainty") and not counted)):
        return "margin" if level_in(header) or re.search(r"\bk ?=", header) else "se", ""
    return within or ("", "".join(words(header)))


def is_duration(header: str) -> bool:
    """As "Bed days" is, and "Deaths in 30 days" is not."""
    return _DURATION.search(" ".join(words(header))) is not None


def is_plain_mean(header: str) -> bool:
    """Beside a mean, `sd` is the observations' spread."""
    named = role_of(header) == "mean" or (role_within(header) or ("",))[0] == "mean"
    return named and not is_effect_size(header)


def is_effect_size(header: str) -> bool:
    return word(header) in EFFECT_SIZES.split()


_FIRST_ARMS = (
    "yes true treatment treated treat trt tx active experimental experiment exp intervention int exposed "
    "elevated"
)
_SECOND_ARMS = (
    "0 no false control controls ctrl ctl con cont placebo untreated unexposed comparator sham "
    "ambient amb conventional ck"
)
# Codes that say which comes first only beside each other.
_ARMS_IN_ORDER = (("y", "n"), ("1", "2"), ("1", "-1"), ("t", "c"), ("e", "c"), ("i", "c"), ("ti", "ci"))


def comes_before(one: str, other: str) -> bool:
    """Whether these names of two arms say that `one` is arm 1."""
    one, other = (code.casefold().removesuffix(".0") for code in (one, other))
    named = one in _FIRST_ARMS.split() or other in _SECOND_ARMS.split()
    return named or (one, other) in _ARMS_IN_ORDER or (len(one) > 2 and is_negation((one,), (other,)))
