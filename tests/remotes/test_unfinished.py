"""An unfinished generation stands in for a build. It is never published, and is no part of history."""

import pytest

from indexer.errors import Refused
from indexer.generations.maintenance import rollback
from indexer.remotes import download, publish
from tests.support.generations import advance, whole


def test_it_is_not_published(writer, folder):
    advance(writer, waiting=1)
    with pytest.raises(Refused, match=r"unfinished.*docdelta update"):
        publish(writer, folder.write_to, force=True, allow_partial=True)
    assert not folder.root.exists()


def test_a_download_leaves_it_alone_until_the_remote_moves_on(writer, reader, folder):
    advance(writer)
    publish(writer, folder.write_to)
    download(reader, folder.write_to)
    building = advance(reader, waiting=1)
    assert not download(reader, folder.write_to).changed
    assert whole(reader) == building.id

    newer = advance(writer)
    publish(writer, folder.write_to)
    assert download(reader, folder.write_to).changed
    assert whole(reader) == newer.id
    assert building.id not in reader.held()


def test_a_rollback_returns_to_the_finished_one_and_drops_it(writer):
    finished = advance(writer)
    building = advance(writer, waiting=1)
    with pytest.raises(Refused, match="unfinished"):
        rollback(writer, building.id)
    assert rollback(writer).id == finished.id
    assert writer.held() == [finished.id]
