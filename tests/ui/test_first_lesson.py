from explorer import course
from explorer.work import finish
from tests.ui.driver import click, find


def test_going_back_from_the_perceptron_brings_back_the_inhibitory_inputs(launch):
    window = launch(finish(course.build_lesson(course.find("neuron"))))
    for step in 6, 3:
        click(window, f"Step {step}")
    assert not find(window, "Inhibitory b").isChecked()


def test_the_tables_presets_are_put_away_until_all_controls_are_asked_for(launch):
    window = launch(finish(course.build_lesson(course.find("neuron"))))
    presets = window.docks.panel("table").controls
    assert not presets.isVisible()
    click(window, "All controls")
    assert presets.isVisible()
