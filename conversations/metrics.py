"""What each process counts, for Prometheus. No label holds anything that a user chose."""

from prometheus_client import Counter, Gauge, Histogram

from conversations.core.pace import pace

_SECONDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)

REQUESTS = Counter("coppice_requests", "HTTP requests answered", ["route", "status"])
REQUEST_SECONDS = Histogram("coppice_request_seconds", "Time to begin an answer", ["route"], buckets=_SECONDS)
SOCKETS = Gauge("coppice_sockets", "Open websockets")
STALLED_CLIENTS = Counter("coppice_stalled_clients", "Connections cut because the client stopped reading")
RUNNING_REPLIES = Gauge("coppice_running_replies", "Replies being written")
REPLIES = Counter("coppice_replies", "Replies that ended, or began to wait", ["status", "error_kind"])
FIRST_TOKEN_SECONDS = Histogram(
    "coppice_first_token_seconds", "A provider's time to its first token", buckets=_SECONDS
)
TOKENS = Counter("coppice_tokens", "Tokens in model calls", ["direction"])
LOOP_LAG_SECONDS = Histogram("coppice_loop_lag_seconds", "How late timers fire", buckets=_SECONDS)
FRAME_SECONDS = Gauge("coppice_frame_seconds", "Time between a reply's frames, which grows under load")
DATABASE_ERRORS = Counter("coppice_database_errors", "Times that the database could not be used")
REDIS_DOWN = Gauge("coppice_redis_down", "1 while Redis is configured and cannot be reached")

FRAME_SECONDS.set_function(lambda: pace.seconds)
