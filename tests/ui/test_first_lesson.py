from explorer import course
from tests.course.test_claims_a import done
from tests.ui.driver import click, find


def test_going_back_from_the_perceptron_brings_back_the_inhibitory_inputs(launch):
    window = launch(done(course.building(course.find("neuron"))))
    for step in 6, 3:
        click(window, f"Step {step}")
    assert find(window, "Inhibitory b").isChecked()
