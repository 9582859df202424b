import matplotlib.pyplot as plt
import pytest

import indelta as idl


@pytest.fixture(scope="session")
def weighted_mvad(examples):
    return idl.read(examples / "mvad.csv", id="id", columns="Jul.93:Jun.99", weight="weight")


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")
