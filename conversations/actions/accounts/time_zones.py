from zoneinfo import ZoneInfo

from conversations.models import User


def remember_time_zone(user: User, zone: ZoneInfo | None) -> None:
    """A reply outlives its request, and may go on in another process."""
    if zone and zone.key != user.time_zone:
        User.objects.filter(pk=user.pk).update(time_zone=zone.key)
