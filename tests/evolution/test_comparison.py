import io

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from evolution.reference import BENCHMARK
from indelta import evolution as evo

RATES = ["--lam", 1, "--mu", 1, "--x", 0.5, "--y", 0.5]


def test_the_published_comparison():
    bits = evo.compare(BENCHMARK, 0.5).table.set_index("model").bits
    expected = {
        "Exact": 0,
        "H20": 0.0247,
        "CIM": 0.0469,
        "KM03": 0.0449,
        "TKF92": 0.238,
        "TKF91": 0.479,
        "RS07": 0.319,
        "LG05": 7.09,
        "AFG": 0.434,
        "AIF": 0.439,
    }
    assert {name: float(f"{bits[name]:.3g}") for name in expected} == expected
    narrow = evo.compare(BENCHMARK, 0.5, ["MLH04", "mlh04:6"], max_length=30).table
    assert narrow.bits.round(3).tolist() == [0, 0.926, 0.305]


def test_along_parameters():
    result = evo.compare(
        BENCHMARK, 0.2, [evo.TKF91], vary={"x": [0, 0.3], "y": [0, 0.3]}, max_length=40
    )
    table = result.table
    assert table.x.tolist() == table.y.tolist() == [0, 0, 0.3, 0.3]
    assert table.bits[1] < 1e-10 < 0.01 < table.bits[3]
    assert_allclose(table.mean_inserted, np.expm1(0.2 / (1 - table.x)), rtol=1e-8)
    figure = result.plot(["bits", "covariance"])
    assert [panel.get_xlabel() for panel in figure.axes] == ["x, y"] * 2
    assert [text.get_text() for text in figure.legends[0].texts] == ["Exact", "TKF91"]
    plt.close(figure)


def test_against_a_simulation():
    table = evo.compare(BENCHMARK, 0.5, ["Exact", "H20"], truth="simulation", max_length=15).table
    assert table.model.tolist() == ["Simulation", "Exact", "H20"]
    assert table.bits[1] < 0.001 < 0.015 < table.bits[2]


def test_gaps_command(command):
    status, output, _ = command(
        "evolve", "gaps", "-t", 0.1, 0.5, "--model", "h20", "--max-length", 3, *RATES
    )
    table = pd.read_csv(io.StringIO(output)).set_index(["t", "deleted", "inserted"]).probability
    assert (status, len(table)) == (0, 32)
    assert table[0.5, 2, 1] == pytest.approx(evo.H20(BENCHMARK).gaps(0.5, 3)[2, 1])


def test_simulate_command(command):
    [pair] = evo.simulate_pairs(BENCHMARK, 0.2, evo.LG(), length=40, seed=3)
    _, output, _ = command(
        "evolve",
        "simulate",
        "-t",
        0.2,
        "--length",
        40,
        "--seed",
        3,
        "--substitution",
        "lg",
        "--write",
        "alignments",
        *RATES,
    )
    assert tuple(output.splitlines()[1::2]) == pair.alignment.gapped()
    _, output, messages = command(
        "evolve", "simulate", "-t", 0.2, "--write", "gaps", "--length", 1000, *RATES
    )
    found = evo.simulate_gaps(BENCHMARK, 0.2, length=1000, replicates=1)
    assert pd.read_csv(io.StringIO(output))["count"].tolist() == found.counts.ravel().tolist()
    assert f"{found.events} events" in messages


def test_compare_command(command, tmp_path):
    table, figure = tmp_path / "scores.csv", tmp_path / "scores.png"
    options = [
        "--vary",
        "lam",
        "--values",
        0.5,
        1,
        "--models",
        "H20",
        "-o",
        table,
        "--plot",
        figure,
    ]
    assert command("evolve", "compare", "-t", 0.5, *options, *RATES)[0] == 0
    assert pd.read_csv(table).bits.round(4).tolist() == [0, 0.0182, 0, 0.0247]
    assert figure.read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["gaps", "-t", 1, "--model", "H21"], "there is no model 'H21'"),
        (["gaps", "-t", 1, "--x", 1], "x must be"),
        (["gaps", "-t", 1, "--max-length", 5000], "ask for shorter gaps"),
        (["compare", "-t", 1, "--vary", "x"], "go together"),
        (["simulate", "-t", 1, "--substitution", "k80"], "K80 needs --kappa"),
        (["simulate", "-t", 1, "--substitution", "lg", "--kappa", 2], "LG does not take --kappa"),
    ],
)
def test_bad_commands(command, arguments, words):
    status, output, messages = command("evolve", *arguments)
    assert (status, output, messages.count("\n")) == (2, "", 1)
    assert words in messages


def test_two_models_of_one_kind_both_get_rows():
    models = [evo.H20, lambda _: evo.H20(evo.GGI(1, 1, 0.5, 0.5))]
    table = evo.compare(evo.HOMSTRAD, 1, models, max_length=10).table
    assert table.model.tolist() == ["Exact", "H20", "H20 (2)"]
    assert table.bits[1] < 0.001 < table.bits[2]
