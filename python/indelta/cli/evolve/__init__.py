"""`indelta evolve`: models of insertion and deletion."""

from cyclopts import App

from indelta.cli.evolve import gaps

app = App(name="evolve", help="Model insertions and deletions in DNA and proteins.")
app.command(gaps.gaps)
app.command(gaps.simulate)
app.command(gaps.compare)
