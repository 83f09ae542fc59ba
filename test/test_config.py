import pytest
from hypothesis import given
from hypothesis import strategies as st

from atpil_ros.config import dump_settings, flatten, load_settings, make_settings, parse_overrides
from atpil_ros.errors import AtpilError

HEAD = "/**:\n  ros__parameters:\n"


@pytest.fixture
def load(tmp_path):
    def from_text(text, encoding="utf-8"):
        (tmp_path / "config.yaml").write_bytes(text.encode(encoding))
        return load_settings(tmp_path / "config.yaml")

    return from_text


def test_the_built_in_configs_differ_only_in_their_task():
    assert load_settings("point_active") == load_settings("reacher_active", {"task": "point"})
    budget = {
        "iterations",
        "demos_per_iteration",
        "grounded.play_episodes",
        "grounded.encoder_steps",
    }
    assert (
        flatten(load_settings("reacher_active").model_dump(exclude_defaults=True)).keys() == budget
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_file_is_read_as_people_save_it(load, encoding, newline):
    text = HEAD + "    ppo:\n      learning_rate: 1e-4\n    timeout: 5\n    ppo.epochs: 2\n"
    settings = load(text.replace("\n", newline), encoding)
    assert (settings.ppo.learning_rate, settings.timeout, settings.ppo.epochs) == (1e-4, 5.0, 2)


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("senario=easy", "unknown setting 'senario'. Did you mean 'scenario'"),
        ("ppo.epoch=2", "Did you mean 'ppo.epochs'"),
        ("pop.epochs=2", "unknown setting 'pop.epochs'. Did you mean 'ppo.epochs'"),
        ("cameras.a.nois=2", "Did you mean 'cameras.a.noise'"),
        ("cameras.a.crop=[1, 2]", "should be left, top, width and height"),
        ("cameras.2nd.perspective=top", "'2nd' cannot be part of a topic's name"),
        ("scenario=hard", "'scenario' is 'hard', but should be 'easy', 'duplicate' or"),
        ("iterations=many", "'iterations' is 'many', but should be a valid integer"),
        ("iterations=true", "'iterations' is True"),
        ("iterations=0", "greater than or equal to 1"),
        ("timeout=.nan", "finite"),
        ("strategy=ubc", "Did you mean 'ucb'\\?$"),
        ("discriminator=my file.py", "should be built in, or module:Class"),
        ("ppo=3", "'ppo' is a group of settings"),
        ("scenario.x=3", "'scenario' is given a value"),
        ("seed", "Write it as KEY=VALUE"),
        ("seed=[", r"cannot read 'seed=\['"),
    ],
)
def test_a_bad_override_is_explained(assignment, message):
    with pytest.raises(AtpilError, match=message):
        load_settings("point_active", parse_overrides([assignment]))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "sets nothing"),
        ("seed: 1\n", "sets nothing"),
        ("learner:\n  ros__parameters:\n    seed: 1\n", "sets nothing"),
        (HEAD + "    seed: 1\n  task: point\n", "'task' would be ignored"),
        (HEAD + "    seed: 1\n    seed: 2\n", "duplicate key"),
        (HEAD + "    ppo.epochs: 1\n    ppo:\n      epochs: 2\n", "'ppo.epochs' is set twice"),
        (HEAD + "\tseed: 1\n", "line 3"),
    ],
)
def test_a_bad_file_is_explained(load, text, message):
    with pytest.raises(AtpilError, match=message):
        load(text)


def test_a_path_is_taken_as_it_is_typed():
    typed = ["demos=run #1: [a]", "play=2027", "objects.goal=~/tag", "cameras.a.hide=[goal]"]
    assert list(parse_overrides(typed).values()) == ["run #1: [a]", "2027", "~/tag", ["goal"]]


def test_a_missing_file_lists_the_built_in_ones():
    with pytest.raises(AtpilError, match=r"no config file 'reacher\.yml'.*reacher_active"):
        load_settings("reacher.yml")


@given(
    rate=st.floats(1e-12, 1e3),
    seed=st.integers(0, 2**63 - 1),
    name=st.sampled_from(["y", "no", "null", "true", "e5", "front_2"]),
)
def test_saved_settings_load_as_they_were(tmp_path_factory, rate, seed, name):
    values = {"ppo.learning_rate": rate, "seed": seed, f"cameras.{name}.perspective": "y"}
    path = tmp_path_factory.getbasetemp() / "saved.yaml"
    path.write_bytes(dump_settings(make_settings(values)))
    assert load_settings(path) == make_settings(values)


def test_the_settings_page_is_current(spawn, root):
    assert (
        spawn(root / "docs/settings.py").communicate()[0] == (root / "docs/settings.md").read_text()
    )
