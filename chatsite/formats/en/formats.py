"""The admin's dates, as on the other pages."""

DATE_FORMAT = "j M Y"
DATETIME_FORMAT = "j M Y, H:i T"
