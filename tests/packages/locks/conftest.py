import pytest

from tests.support.stand_in_registry import StandInRegistry


@pytest.fixture
def registry(monkeypatch, tmp_path_factory):
    with StandInRegistry() as registry:
        for name, value in registry.environment(tmp_path_factory.mktemp("user")).items():
            if value is None:
                monkeypatch.delenv(name)
            else:
                monkeypatch.setenv(name, value)
        registry.pypi("alpha", "1.0", "1.1", "2.0")
        registry.pypi("beta", "1.0", "2.0")
        registry.npm("alpha", "5.0.0")
        registry.npm("@web/kit", "1.0.0")
        yield registry


@pytest.fixture
def update(docdelta, registry, tiny):
    return lambda *arguments, status=0: docdelta("update", *arguments, "--model", tiny, status=status)


@pytest.fixture
def held(docdelta):
    """Return the labels of all that answers here, with each previous version in brackets."""

    def labels(*options):
        sources = [
            each
            for index in docdelta("status", "--json", *options).json["indexes"]
            for each in index["sources"]
        ]
        forms = {False: "{name}@{version}", True: "({name}@{version})"}
        return {forms[each["previous"]].format(**each) for each in sources}

    return labels
