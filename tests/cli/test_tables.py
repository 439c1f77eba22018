"""The one layout that reports, lists and screens share."""

from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

from thirtyone.cli.output import print_report
from thirtyone.tables import Table, lay_out

TABLE = Table(("Agent", "Wins"), [("山田\x1b", "5"), ("a long name", "1,000")])


def test_text_lines_up_on_the_left_and_numbers_on_the_right():
    assert lay_out(TABLE) == ["Agent         Wins", "山田\\x1b         5", "a long name  1,000"]
    assert lay_out(TABLE, "-")[:3] == [" Agent          Wins ", "-" * 21, " 山田\\x1b          5 "]


def test_only_a_terminal_has_an_edge_to_fold_at(monkeypatch, capsys):
    monkeypatch.setattr("rich.console.detect_legacy_windows", lambda: False)
    monkeypatch.setenv("COLUMNS", "18")
    for terminal, width in ("0", 21), ("1", 18):
        monkeypatch.setenv("TTY_COMPATIBLE", terminal)
        print_report([TABLE])
        assert set(map(cell_len, capsys.readouterr().out.splitlines())) == {width}


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.text("ab 山-", max_size=30), min_size=3, max_size=3), st.integers(14, 60))
def test_a_folded_table_fits_and_loses_no_letter(row, width):
    lines = lay_out(Table("XYZ", [row]), "=", width)
    assert len(set(map(cell_len, lines))) == 1 and cell_len(lines[0]) <= width
    assert sorted("".join(lines[2:]).replace(" ", "")) == sorted("".join(row).replace(" ", ""))
