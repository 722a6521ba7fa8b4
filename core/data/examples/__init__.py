"""Examples that ship with the program."""

from pathlib import Path

FILES = {
    "eight schools: means and standard errors (Rubin 1981)": Path(__file__).with_name("eight_schools.csv"),
    "dyestuff: raw rows in six batches (Davies and Goldsmith 1972)": Path(__file__).with_name("dyestuff.csv"),
    "infant heart surgery: deaths in twelve hospitals (Spiegelhalter and others 1996)": Path(
        __file__
    ).with_name("surgical.csv"),
}
