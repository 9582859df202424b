import json
from pathlib import Path

from indelta import evolution as evo

FOLDER = Path(__file__).parents[1] / "reference" / "indel"
EXAMPLES = Path(__file__).parents[2] / "examples"
THREE_STATE = [
    evo.H20,
    evo.CIM,
    evo.TKF91,
    evo.TKF92,
    evo.KM03,
    evo.RS07,
    evo.LG05,
    evo.AFG,
    evo.AIF,
]
BENCHMARK = evo.GGI(1, 1, 0.5, 0.5)
LOPSIDED = evo.GGI(0.3, 0.7, 0.6, 0.35)


def cases(name, key="params"):
    """The process, the time and the expected values of each case in a reference file."""
    for case in raw_cases(name):
        *parameters, t = case[key].values()
        yield evo.GGI(*parameters), t, case


def raw_cases(name):
    return json.loads((FOLDER / f"{name}.json").read_text())
