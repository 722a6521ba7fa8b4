from fuzzing import attempt


def test_damaged_input_gives_a_result_or_a_refusal():
    assert {attempt(seed) for seed in range(150)} == {True, False}
