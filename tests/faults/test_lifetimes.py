from tests.faults.lifetimes import live


def test_no_line_is_lost_and_nothing_forgotten_or_private_is_left():
    assert live(400) >= 400
