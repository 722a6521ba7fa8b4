"""What columns are usually called."""

import re
import unicodedata

# For each role, its own name comes first. Names of groups are in order of preference.
SPELLINGS = {
    "group": "group groups groupname groupid grp name label study studlab studyname studyid school clinic "
    "hospital batch site centre center trial cluster area smallarea county region team lab laboratory "
    "subject participant patient class unit id author",
    "n": "n ni nj size samplesize groupsize count nobs observations num number npatients",
    "mean": "mean means average avg groupmean samplemean meanvalue meanscore ybar xbar ȳ "
    "yi estimate est effect effectsize effectestimate te es smd logor logrr loghr coef",
    "se": "se sei sem ses stderr stderror standarderror standarderrorofthemean semean sete stde",
    "variance": "variance vi var v samplingvariance se2 vardir",
    "sd": "sd sdi std stdev stddev stddeviation standarddeviation sigma σ",
    "sample_variance": "samplevariance s2",
    "value": "value values y response outcome observation measurement score result yield",
    "lower": "lower lo low lb lcl lci ll cilb cilow cilower lowerci cistart conflow "
    "lowerbound lowerlimit lwr lowercl",
    "upper": "upper hi high ub ucl uci ul ciub cihigh ciupper upperci ciend confhigh "
    "upperbound upperlimit upr uppercl",
}
ROLES = {role: words.split() for role, words in SPELLINGS.items()}
_ROLE_OF = {word: role for role, words in ROLES.items() for word in words}

_ESTIMATES = ROLES["mean"][ROLES["mean"].index("yi") :]
_AFFIXES = {
    "mean": "mean",
    "avg": "mean",
    "average": "mean",
    "n": "n",
    "se": "se",
    "sem": "se",
    "sd": "sd",
    "std": "sd",
}
RATIOS = ("or", "rr", "hr", "oddsratio", "riskratio", "hazardratio", "relativerisk")

_LEVEL = re.compile(r"(\d\d(?:\.\d+)?) ?%|(?<![\d.])(80|90|95|99)(?![\d.])")


def key(header: str) -> str:
    """A header without its case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", header).casefold())


def word(header: str) -> str:
    """The usual spelling that a header matches, once a unit or an interval's level is set aside."""
    bare = re.sub(r"\(.*?\)|\[.*?\]", "", header[:200])
    if (bound := key(_LEVEL.sub("", bare))) in ROLES["lower"] + ROLES["upper"]:
        return bound
    # In "mean (sd)" or "SD (mean)" the brackets hold more than a unit.
    return key(header) if key(header).replace(key(bare), "", 1) in _ROLE_OF else key(bare)


def role_of(header: str) -> str | None:
    return _ROLE_OF.get(word(header))


def level_in(header: str) -> float | None:
    found = _LEVEL.search(header)
    return float(found[1] or found[2]) / 100 if found else None


def role_within(header: str) -> str | None:
    """The role that one word of a longer header names."""
    roles = {_AFFIXES[part] for part in re.split(r"[\W_]+", header.casefold()) if part in _AFFIXES}
    return roles.pop() if len(roles) == 1 else None


def is_plain_mean(header: str) -> bool:
    """Beside a mean, `sd` is the observations' spread. Beside an estimate it is as often a standard error."""
    return "mean" in (role_of(header), role_within(header)) and word(header) not in _ESTIMATES
