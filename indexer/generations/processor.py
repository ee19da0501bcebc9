"""Whether this processor can run LanceDB."""

import re
from contextlib import suppress
from pathlib import Path

from indexer.errors import DocdeltaError

_CPU_INFO = Path("/proc/cpuinfo")


def require_supported_processor() -> None:
    """Call this before importing LanceDB, whose wheel for x86 kills a process that has no AVX2.

    Only Linux on x86 lists its processor's flags in this way. Everywhere else the check passes.
    """
    with suppress(OSError), _CPU_INFO.open(errors="replace") as lines:
        flags = next((line.split() for line in lines if re.match(r"flags\s*:", line)), [])
        if "sse2" in flags and "avx2" not in flags:
            raise DocdeltaError(
                "this processor has no AVX2, which LanceDB needs",
                "use another machine, or give a virtual machine its host's type of processor",
            )
