"""OpenTelemetry metrics: calls and their durations, by tool and outcome, and nothing of their arguments."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from indexer.errors import DocdeltaError, needs_extra

Record = Callable[[str, str, float], None]
"""It takes a tool's name, `ok` or `error`, and seconds."""

_SECONDS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10]


def _variable(name: str) -> str:
    return os.environ.get(f"OTEL_{name}", "").strip().lower()


@contextmanager
def metrics() -> Iterator[Record]:
    """Metrics are off unless the standard variables name a collector or the OTLP exporter."""
    exporter = _variable("METRICS_EXPORTER")
    endpoint = _variable("EXPORTER_OTLP_ENDPOINT") or _variable("EXPORTER_OTLP_METRICS_ENDPOINT")
    if _variable("SDK_DISABLED") == "true" or not ("otlp" in exporter or (endpoint and not exporter)):
        yield lambda tool, outcome, seconds: None
        return
    if (_variable("EXPORTER_OTLP_METRICS_PROTOCOL") or _variable("EXPORTER_OTLP_PROTOCOL")) == "grpc":
        raise DocdeltaError(
            "metrics are sent over HTTP only", "set OTEL_EXPORTER_OTLP_PROTOCOL to http/protobuf"
        )
    with needs_extra("otel", "sending metrics, as the OTEL_ variables ask,"):
        from opentelemetry.exporter.otlp.proto.http.metric_exporter import OTLPMetricExporter
        from opentelemetry.sdk.metrics import MeterProvider
        from opentelemetry.sdk.metrics.export import PeriodicExportingMetricReader
        from opentelemetry.sdk.resources import Resource

    os.environ.setdefault("OTEL_SERVICE_NAME", "docdelta")
    provider = MeterProvider([PeriodicExportingMetricReader(OTLPMetricExporter())], Resource.create())
    meter = provider.get_meter("docdelta")
    requests = meter.create_counter("docdelta.requests", "{request}", "Tool calls")
    durations = meter.create_histogram(
        "docdelta.request.duration",
        "s",
        "How long tool calls take",
        explicit_bucket_boundaries_advisory=_SECONDS,
    )

    def record(tool: str, outcome: str, seconds: float) -> None:
        attributes = {"tool": tool, "outcome": outcome}
        requests.add(1, attributes)
        durations.record(seconds, attributes)

    try:
        yield record
    finally:
        provider.shutdown()
