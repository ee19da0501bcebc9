import pytest

from indexer.errors import DocdeltaError
from indexer.generations import processor


def test_only_an_x86_without_avx2_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(processor, "_CPU_INFO", info := tmp_path / "cpuinfo")
    processor.require_supported_processor()
    for line in ("Features\t: fp asimd", "flags\t\t: fpu sse2 avx avx2"):
        info.write_text(f"processor\t: 0\n{line}\n")
        processor.require_supported_processor()
    info.write_text("processor\t: 0\nflags\t\t: fpu sse2 avx\n")
    with pytest.raises(DocdeltaError, match="no AVX2"):
        processor.require_supported_processor()
