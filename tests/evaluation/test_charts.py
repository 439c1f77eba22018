"""A user's names stay text in a picture."""

import dataclasses
import logging

import pytest

from thirtyone.evaluation import charts, tournament

NAMES = [
    "$5 and $6",
    r"$\nope$",
    "张三",
    "सीता",
    "سارة",
    "bot 🤖",
    "a\tb",
    "bad\udcff",
    "\U0002ffd0",
]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("ending", ["png", "svg", "pdf"])
def test_any_name_is_drawn_without_a_warning(tmp_path, caplog, ending):
    event = tournament(["easy", "random"], games=2)
    names = {"easy": " ".join(NAMES[:2]), "random": "".join(NAMES[2:6])}
    renamed = dataclasses.replace(
        event,
        ratings=[dataclasses.replace(each, agent=names[each.agent]) for each in event.ratings],
        results=[
            dataclasses.replace(each, agent=names[each.agent], opponent=names[each.opponent])
            for each in event.results
        ],
    )
    with caplog.at_level(logging.WARNING):
        charts.draw_tournament(renamed, f"cross.{ending}")
    assert (tmp_path / f"cross.{ending}").stat().st_size > 1000 and not caplog.records


@pytest.mark.filterwarnings("error")
def test_what_no_font_has_is_spelled_out_and_dollars_are_not_mathematics():
    with charts.chart("names.png", 3, 3, NAMES) as (figure, labels):
        drawn = [figure.text(0, 0, each) for each in labels.values()]
    assert [labels[name] for name in NAMES[:2]] == NAMES[:2]
    assert [labels[name] for name in NAMES[-3:]] == [r"a\tb", r"bad\udcff", r"\U0002ffd0"]
    assert not any(each.get_parse_math() for each in drawn)
