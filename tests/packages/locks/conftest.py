import pytest

from tests.support.registries import Registry, isolate


@pytest.fixture
def registry(monkeypatch, tmp_path_factory):
    isolate(monkeypatch, tmp_path_factory.mktemp("user"))
    with Registry() as registry:
        registry.make_default(monkeypatch)
        for name, versions in {"alpha": ("1.0", "1.1", "2.0"), "beta": ("1.0", "2.0")}.items():
            for version in versions:
                registry.add_python(name, version)
        registry.add_npm("alpha", "5.0.0")
        registry.add_npm("@web/kit", "1.0.0")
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
