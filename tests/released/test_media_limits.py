from conversations.context.media_limits import MB, MEDIA_LIMITS


def test_old_replies_keep_the_limits_that_no_small_fixture_can_reach(release):
    """Which files a reply was sent follows from these, so new figures need a new history version."""
    row = r"^\| (\w+) \| PNG.*? \| (\d+) MB \| (\d+) \| ([\d,]+) \| ([\d.]+) MB"
    for dialect, *figures in release.find("files.md", row):
        limits = MEDIA_LIMITS[dialect.lower()]
        today = [limits.total_bytes / MB, limits.files, limits.pages, limits.image_bytes / MB]
        assert today == [float(figure.replace(",", "")) for figure in figures]
