"""The time zone that a browser reports."""

from zoneinfo import ZoneInfo

from django.http import HttpRequest

from conversations.core.time_zones import zone_named


def zone_of_browser(request: HttpRequest) -> ZoneInfo | None:
    return zone_named(request.COOKIES.get("coppice_time_zone", ""))
